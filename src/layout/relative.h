/* Slots whose meaning depends on an anchor: on a distance, or on another pointer. */
#ifndef FERRY_LAYOUT_RELATIVE_H
#define FERRY_LAYOUT_RELATIVE_H

#include "layout/shape.h"

/* Once all other slots have their targets: gives the relative ones theirs. */
ferry_status ferry_shape_tie(ferry_shape *shape, unsigned threads);

/* A translation of pointers that have changed since the shape was made, without a walk. */
typedef struct ferry_retranslation {
    const ferry_shape *shape;
    const ferry_atlas *atlas;
    bool is_downward; /* from a slot's target to its value */
    uint64_t (*current)(const void *argument, const ferry_record *slot);
    const void *argument;
} ferry_retranslation;

/* Gives what the slot's current value stands for. False if it leads nowhere in the atlas. */
bool ferry_retranslate(const ferry_retranslation *how, const ferry_record *slot, uint64_t *result);

#endif
