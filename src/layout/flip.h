/* Turns what a pull found on the device into the copy's new shape. */
#ifndef FERRY_LAYOUT_FLIP_H
#define FERRY_LAYOUT_FLIP_H

#include "layout/shape.h"

/* `found` is in device addresses, and resolved. What it no longer reaches leaves the copy, except
 * for the rest of a piece that it reaches in part, and for scratch. The caller frees `shape`,
 * whatever the result. */
ferry_status ferry_shape_flip(const ferry_shape *found, const ferry_shape *old, ferry_shape *shape,
                              unsigned threads);

#endif
