/* Describes the objects that statements have queued. */
#ifndef FERRY_WALK_TASKS_H
#define FERRY_WALK_TASKS_H

#include "walk/walker.h"

/* Runs the thread's tasks until none is left or the walk has failed. */
void ferry_run_tasks(ferry_walk *walk);

/* Describes a claimed object from a source. It joins the waiters if bytes are missing. */
void ferry_describe_image(ferry_walk *walk, ferry_waiter waiter);

#endif
