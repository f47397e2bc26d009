/* Makes sure that a statement's target exists before anything reads it. What returns false here has
 * halted the walk. */
#ifndef FERRY_WALK_REACH_H
#define FERRY_WALK_REACH_H

#include "walk/walker.h"

/* Descriptions and kernels could not read such an object's members. More than their alignment is
 * not demanded, because people allocate over-aligned types with plain malloc. */
FERRY_HOT bool ferry_is_misaligned(const ferry_type *type, uint64_t address) {
    return type != NULL && (address & (type->alignment - 1) & (sizeof(void *) - 1)) != 0;
}

/* In a comparison: whether the bytes are in the copy. Leaves the best span in `bounded`. */
FERRY_HOT bool ferry_find_bounded(ferry_walk *walk, uint64_t start, uint64_t size) {
    const ferry_route *route = walk->route;
    if (!ferry_span_holds(walk->bounded, start, size)) {
        walk->bounded = route->find_bounds(route->bounds, &walk->bounds_hint, start, size);
    }
    return ferry_span_holds(walk->bounded, start, size);
}

/* The bytes that `count` of the site's elements take. */
bool ferry_measure_elements(ferry_walk *walk, const ferry_site *site, int64_t count,
                            uint64_t *size);

bool ferry_check_limit(ferry_walk *walk, const ferry_site *site, uint64_t size);

/* Sets the finding's place and value from the pointer at `place`. */
bool ferry_read_pointer(ferry_walk *walk, const void *place, ferry_finding *finding);

/* An image shows the host's value of what used to be host-only or an optional reference. If the
 * finding's pointer is NULL, this makes the description see that too. */
bool ferry_show_null(ferry_walk *walk, const void *place, const ferry_finding *finding);

/* Checks `size` bytes of host memory from `start` on. */
bool ferry_reach_host(ferry_walk *walk, const ferry_site *site, uint64_t start, uint64_t size);

/* Checks bytes whose pointer has proved good, so that only a length can be at fault. */
bool ferry_reach_further(ferry_walk *walk, const ferry_site *site, uint64_t start, uint64_t size);

/* Checks the finding's target, measures it if it is a string, and notices if it lies in the base.
 * With a source, it makes the target readable through the pointer at `place`, unless that is NULL.
 */
bool ferry_reach_target(ferry_walk *walk, const void *place, ferry_finding *finding);

/* Makes the finding that of a pointer with a count of 0. */
bool ferry_reach_nothing(ferry_walk *walk, ferry_finding *finding);

#endif
