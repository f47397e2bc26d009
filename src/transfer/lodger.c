#include "transfer/lodger.h"

#include "base/error.h"

#include <stdlib.h>

enum { MALLOC_ALIGNMENT = 16 };

static void *allocate(const ferry_options *options, size_t size, size_t alignment) {
    void *block = NULL;
    if (options->allocate != NULL) {
        return options->allocate(size, ferry_max(alignment, MALLOC_ALIGNMENT), options->user);
    }
    if (alignment <= MALLOC_ALIGNMENT) {
        return malloc(size);
    }
    return posix_memalign(&block, alignment, size) == 0 ? block : NULL;
}

void ferry_release_user_block(const ferry_options *options, uint64_t block) {
    if (options->release != NULL) {
        options->release(ferry_bytes_at(block), options->user);
    } else if (options->allocate == NULL) {
        free(ferry_bytes_at(block));
    }
}

ferry_lodger ferry_lodger_begin(const ferry_options *options, const ferry_shape *copy) {
    const bool may_have_freed = copy != NULL && (copy->census.all & FERRY_DOWN) == 0;
    return (ferry_lodger){options, may_have_freed ? copy : NULL, {0}};
}

/* The end of the copy's own segment that a block overlaps, or 0. */
static uint64_t collision(const ferry_shape *shape, uint64_t block, uint64_t size) {
    const ferry_record *segments = shape->segments.records;
    for (size_t rank = ferry_map_rank(&shape->segments, block + size - 1);
         rank != 0 && ferry_end(&segments[rank - 1]) > block; rank--) {
        if (!ferry_has(&segments[rank - 1], FERRY_ADOPTED)) {
            return ferry_end(&segments[rank - 1]);
        }
    }
    return 0;
}

ferry_status ferry_lodger_take(ferry_lodger *lodger, uint64_t size, uint64_t alignment,
                               uint64_t *block) {
    for (;;) {
        if (lodger->avoided != NULL && !FERRY_LIST_RESERVE(&lodger->held, 2)) {
            return FERRY_E_HOST_MEMORY;
        }
        void *taken = allocate(lodger->options, size, alignment);
        if (taken == NULL) {
            return ferry_out_of_memory(size);
        }
        *block = ferry_address_of(taken);
        const uint64_t end = lodger->avoided ? collision(lodger->avoided, *block, size) : 0;
        if (end == 0) {
            return FERRY_OK;
        }
        lodger->held.items[lodger->held.count++] = taken;
        /* One large block gets past a large array sooner than many small ones would. */
        taken = end > *block + 8 * size ? allocate(lodger->options, (end - *block) / 2, 1) : NULL;
        if (taken != NULL) {
            lodger->held.items[lodger->held.count++] = taken;
        }
    }
}

void ferry_lodger_end(ferry_lodger *lodger) {
    for (size_t i = 0; i < lodger->held.count; i++) {
        ferry_release_user_block(lodger->options, ferry_address_of(lodger->held.items[i]));
    }
    FERRY_LIST_FREE(&lodger->held);
}
