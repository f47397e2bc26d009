/* The source for a pull. What has just come back is read where it lies on the host, with the slots
 * as the device has them. All else is foreign. */
#ifndef FERRY_TRANSFER_KNOWN_H
#define FERRY_TRANSFER_KNOWN_H

#include "layout/shape.h"
#include "transfer/foreign.h"

typedef struct ferry_known {
    ferry_foreign foreign;
    ferry_source beyond; /* the foreign source's own functions */
    const ferry_shape *shape;
    const uint64_t *changes; /* see ferry_slot_table */
    ferry_atlas own;         /* the copy's own memory, by device address */
    ferry_atlas own_and_base;
    ferry_span readable[FERRY_MOST_THREADS];
} ferry_known;

/* For a `foreign` that is initialised, and a shape that is reversed. Its source becomes this one.
 */
void ferry_known_init(ferry_known *known, ferry_shape *shape, const uint64_t *changes);

/* A ferry_resolution's `amend`: gives slots the host values that they are to keep. */
void ferry_known_amend(const void *known, ferry_record *slot, bool is_found);

#endif
