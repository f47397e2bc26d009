/* Which objects have been described: one bit for each address, type and direction. */
#ifndef FERRY_WALK_CLAIMS_H
#define FERRY_WALK_CLAIMS_H

#include "base/arena.h"
#include "base/table.h"
#include "walk/log.h"

#include <ferry/walk.h>
#include <pthread.h>
#include <stdatomic.h>

/* All of a walk's bitmaps. Each has a bit for every 16th address of a zone. */
typedef struct ferry_claims {
    pthread_mutex_t lock;
    ferry_table bitmaps;
    ferry_arena arena;
} ferry_claims;

typedef struct ferry_claim {
    _Atomic uint64_t *word; /* NULL if there was no memory */
    uint64_t bit;
} ferry_claim;

_Atomic uint64_t *ferry_claims_learn(ferry_claims *claims, ferry_table *known,
                                     const ferry_type *type, uint64_t key);

/* `known` holds the bitmaps that this thread has met, which spares it the lock. */
FERRY_HOT ferry_claim ferry_claim_find(ferry_claims *claims, ferry_table *known,
                                       const ferry_type *type, uint64_t address, bool inward) {
    const uint64_t key = address >> FERRY_ZONE_BITS | (address & 15) << 32 | (uint64_t)inward << 36;
    _Atomic uint64_t *bitmap = ferry_table_find(known, key, ferry_address_of(type));
    if (bitmap == NULL && (bitmap = ferry_claims_learn(claims, known, type, key)) == NULL) {
        return (ferry_claim){NULL, 0};
    }
    const uint64_t index = (address & ((1U << FERRY_ZONE_BITS) - 1)) >> 4;
    return (ferry_claim){&bitmap[index / 64], (uint64_t)1 << (index % 64)};
}

FERRY_HOT bool ferry_claim_is_taken(ferry_claim claim) {
    return (atomic_load_explicit(claim.word, memory_order_relaxed) & claim.bit) != 0;
}

/* True for exactly one caller. A thread that walks alone needs no locked instruction. */
FERRY_HOT bool ferry_claim_take(ferry_claim claim, bool alone) {
    const uint64_t word = atomic_load_explicit(claim.word, memory_order_relaxed);
    if ((word & claim.bit) != 0) {
        return false;
    }
    if (alone) {
        atomic_store_explicit(claim.word, word | claim.bit, memory_order_relaxed);
        return true;
    }
    return (atomic_fetch_or_explicit(claim.word, claim.bit, memory_order_relaxed) & claim.bit) == 0;
}

void ferry_claims_free(ferry_claims *claims);

#endif
