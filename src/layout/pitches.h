/* Matrices that share a pitch member. One that ferry allocates on the host is dense, and sets it.
 */
#ifndef FERRY_LAYOUT_PITCHES_H
#define FERRY_LAYOUT_PITCHES_H

#include "layout/shape.h"

/* Blames a new host matrix whose pitch would be wrong for another. A shape in device addresses must
 * have its host addresses already. */
ferry_status ferry_check_pitches(ferry_shape *shape, bool is_on_device);

#endif
