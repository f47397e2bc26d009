/* Compares the log of a walk of a copy, which is in device addresses, with the copy's layout. */
#ifndef FERRY_KERNEL_WALK_RESULTS_MATCH_H
#define FERRY_KERNEL_WALK_RESULTS_MATCH_H

#include "kernel_walk/results/kernel_log.h"

typedef enum ferry_match {
    FERRY_MATCH_NONE, /* the log has an extent or a pointer that the layout lacks */
    FERRY_MATCH_SAME, /* the layout stands, though links may have changed */
    FERRY_MATCH_LOGGED
} ferry_match;

/* For a layout that has its `reverse`, and has been moved back. With FERRY_MATCH_LOGGED, the logs
 * are those that a walk of the host would give. The caller frees them, whatever the result. */
ferry_status ferry_match_log(const ferry_kernel_log *log, const ferry_layout *layout,
                             unsigned threads, ferry_logs *logs, ferry_match *match);

#endif
