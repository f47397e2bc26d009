/* From extents, which may overlap, to segments. */
#ifndef FERRY_LAYOUT_MERGE_H
#define FERRY_LAYOUT_MERGE_H

#include "layout/shape.h"

typedef enum ferry_extent_targets {
    FERRY_WITHOUT_TARGETS,
    FERRY_CARRY_TARGETS, /* extents know their other side already, and pass it on */
    FERRY_SPARE_TARGETS  /* they hold something else, which the segments must not overwrite */
} ferry_extent_targets;

/* Fills in the segments, their index and the census. A segment has each direction, and the mark,
 * that any extent over it has. A piece's alignment is on its first segment. */
ferry_status ferry_shape_merge(ferry_shape *shape, ferry_extent_targets targets, unsigned threads);

/* Takes the census again, after a change to the segments. */
ferry_status ferry_shape_count(ferry_shape *shape, unsigned threads);

#endif
