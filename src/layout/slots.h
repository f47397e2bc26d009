/* What each slot holds on the other side. */
#ifndef FERRY_LAYOUT_SLOTS_H
#define FERRY_LAYOUT_SLOTS_H

#include "layout/shape.h"

typedef struct ferry_resolution {
    const ferry_atlas *elsewhere; /* for what the shape's own segments do not cover */
    /* If not NULL: may give a slot from FERRY_SLOT_OPTIONAL on another target. `is_found` says
     * whether its pointer led to any segment. */
    void (*amend)(const void *argument, ferry_record *slot, bool is_found);
    const void *argument;
} ferry_resolution;

/* Once segments and annexes have targets: gives each slot its own, and leaves one for each place.
 */
ferry_status ferry_shape_resolve(ferry_shape *shape, const ferry_resolution *how, unsigned threads);

#endif
