/* Hands out the free room in a copy's blocks during a push. */
#ifndef FERRY_LAYOUT_GAPS_H
#define FERRY_LAYOUT_GAPS_H

#include "base/access.h"
#include "layout/place.h"

enum { FERRY_GAP_CLASSES = 64 };

/* Zero is a set without gaps. */
typedef struct ferry_gaps {
    ferry_spans classes[FERRY_GAP_CLASSES]; /* by the logarithm of their size */
} ferry_gaps;

/* Adds all of the blocks that no occupied record covers. False if there is no memory. */
bool ferry_gaps_find(ferry_gaps *gaps, const ferry_spans *blocks, const ferry_map *occupied);

/* Sets `address` to room for the need, or to 0. False if there is no memory. */
bool ferry_gaps_take(ferry_gaps *gaps, ferry_need need, uint64_t *address);

void ferry_gaps_free(ferry_gaps *gaps);

#endif
