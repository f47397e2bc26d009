/* Copies bytes between the host's structure and their image for the other side. `next` is the
 * caller's place in the slots: 0 at first, and good for any later range at a higher address. */
#ifndef FERRY_TRANSFER_PACK_H
#define FERRY_TRANSFER_PACK_H

#include "layout/map.h"

#include <stdatomic.h>

typedef struct ferry_slot_table {
    ferry_map slots;
    bool has_hidden;
    /* On the way back: for each slot, the bits in which the device differs from its target. They
     * start as zero. The host gets each slot's old value all the same. */
    uint64_t *changes;
    atomic_bool has_changes; /* in any slot that could alter the shape */
} ferry_slot_table;

void ferry_pack_slots(const ferry_slot_table *table, size_t *next, uint64_t host, size_t size,
                      unsigned char *image);
void ferry_unpack_slots(ferry_slot_table *table, size_t *next, uint64_t host, size_t size,
                        unsigned char *image);

FERRY_HOT bool ferry_is_free_of_slots(const ferry_slot_table *table, size_t next, uint64_t end) {
    return next >= table->slots.count || ferry_start(&table->slots.records[next]) >= end;
}

FERRY_HOT void ferry_pack(const ferry_slot_table *table, size_t *next, uint64_t host, size_t size,
                          unsigned char *image) {
    if (ferry_is_free_of_slots(table, *next, host + size)) {
        memcpy(image, ferry_bytes_at(host), size);
    } else {
        ferry_pack_slots(table, next, host, size, image);
    }
}

/* It spoils the image. */
FERRY_HOT void ferry_unpack(ferry_slot_table *table, size_t *next, uint64_t host, size_t size,
                            unsigned char *image) {
    if (ferry_is_free_of_slots(table, *next, host + size)) {
        memcpy(ferry_bytes_at(host), image, size);
    } else {
        ferry_unpack_slots(table, next, host, size, image);
    }
}

/* The part of a slot that lies within a range. */
typedef struct ferry_overlap {
    size_t in_range;
    size_t in_slot;
    size_t size;
} ferry_overlap;

static inline ferry_overlap ferry_overlap_of(const ferry_record *slot, uint64_t start,
                                             uint64_t size) {
    const uint64_t first = ferry_max(ferry_start(slot), start);
    return (ferry_overlap){first - start, first - ferry_start(slot),
                           ferry_min(ferry_slot_end(slot), start + size) - first};
}

/* Writes the slot's part of `bits` into the range's bytes. */
static inline void ferry_store_part(unsigned char *range, ferry_overlap part, uint64_t bits) {
    ferry_store(range + part.in_range, bits >> 8 * part.in_slot, part.size);
}

/* Copies a range, whose slots from `first` on are given, except for the hidden ones. */
void ferry_copy_visible(const ferry_map *slots, size_t first, uint64_t start, size_t size,
                        unsigned char *to, const unsigned char *from);

#endif
