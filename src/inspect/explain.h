/* A walk that succeeds records nothing for messages. After a failure these walk again, on one
 * thread and with a trail, so that the message has a path and is the same at any thread count. */
#ifndef FERRY_INSPECT_EXPLAIN_H
#define FERRY_INSPECT_EXPLAIN_H

#include "layout/shape.h"
#include "walk/walk.h"

/* Runs the route as a traced walk. The observer may be NULL. */
ferry_status ferry_trace(const ferry_route *route, ferry_observer *observer);

/* For a walk that failed with `status`. */
ferry_status ferry_explain_walk(const ferry_route *route, ferry_status status);

/* Gives `status`, and sets the message if the shape has a fault. */
ferry_status ferry_explain_fault(const ferry_route *route, const ferry_shape *shape,
                                 ferry_status status);

#endif
