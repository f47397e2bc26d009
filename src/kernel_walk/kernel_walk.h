/* The kernel walk: descriptions run on the device, and the host gets a log of what they declare. */
#ifndef FERRY_KERNEL_WALK_KERNEL_WALK_H
#define FERRY_KERNEL_WALK_KERNEL_WALK_H

#include "device/use.h"
#include "kernel_walk/results/kernel_log.h"
#include "walk/walk.h"

typedef struct ferry_kernel_params {
    const ferry_walk_params *walk; /* its type, count, direction, limits and mappings */
    uint64_t root;
    ferry_side_ side;
    ferry_device_use *use; /* whose stream has been waited for */
    uint64_t entries;      /* how many the log or a queue may need; too few cost a second try */
    /* Among these are the types that declare spare room. */
    const ferry_type *const *types;
    size_t type_count;

    /* The host's pages that are sent first, or all blocks of a copy. */
    const ferry_span *spans;
    size_t span_count;
    uint64_t margin; /* if not 0: how far from those it is expected to reach */
    /* It sends no more than the greater of these, the second for each thing that it has counted. */
    uint64_t most_bytes;
    uint64_t most_bytes_each;

    /* If not NULL: the host's structure is compacted into a new block for this copy's list. */
    ferry_block **blocks;
    const void *copy;

    struct ferry_timing *timing; /* or NULL */
} ferry_kernel_params;

typedef struct ferry_kernel_result {
    const char *refusal; /* if not NULL: why the walk is left to the host; the log is empty */
    ferry_kernel_log log;
    size_t zones; /* that were sent or opened */
    unsigned passes;
    bool is_heap_exact; /* the back end knows the bounds of the heap's allocations */
} ferry_kernel_result;

/* Whether the type has a marking kernel that this device can run. */
bool ferry_has_marking_kernel(const ferry_type *type, const ferry_open_device *device);

/* A refusal is no failure, and leaves the calling thread's message alone. After a walk of the heap,
 * the log has the declared bytes of the kernels' heap and no keys. */
ferry_status ferry_run_kernel_walk(const ferry_kernel_params *params, ferry_kernel_result *result);

#endif
