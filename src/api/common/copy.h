#ifndef FERRY_API_COMMON_COPY_H
#define FERRY_API_COMMON_COPY_H

#include "api/common/call_args.h"
#include "api/parts/state.h"
#include "base/threads/reader_lock.h"
#include "device/use.h"
#include "layout/layout.h"

/* Which ways a copy's last transfer took. Tests read these. */
typedef struct ferry_counters {
    uint64_t host_walks;
    uint64_t device_walks;
    uint64_t general_statements; /* those that the fast path did not take */
    uint64_t new_zones;          /* whose segments were built anew */
    uint64_t shared_zones;       /* whose segments were as before */
    uint64_t direct_jobs;
    uint64_t device_copies;
    uint64_t patches;
} ferry_counters;

struct ferry_copy {
    ferry_call_args args;
    ferry_device_use use; /* open during a call */
    ferry_block *blocks;
    ferry_layout layout;
    struct ferry_kernel_log *_Atomic kernel_log; /* if not NULL, the layout is deferred */
    uint64_t kernel_walks;                       /* of all its transfers */
    bool suits_kernels;                          /* they have walked the host's structure */
    ferry_layout *replaced;      /* if not NULL: takes the layout that the next commit would free */
    bool has_output_below_input; /* so a pull's walk cannot skip the inputs */
    bool has_new_links;          /* pointers or room have changed since the last good walk */
    bool has_stale_targets;      /* the next push has to translate every pointer again */
    ferry_plan *plans;           /* the user's */
    ferry_part_state parts;
    ferry_counters counters;
    void *host_bytes; /* of a structure that the copy owns, or NULL */
    /* Other threads translate addresses at any time: through the reader lock, or else with the
     * lock. */
    pthread_mutex_t lock; /* for reversing or replacing the layout */
    atomic_bool is_reversed;
    ferry_reader_lock readers;
};

/* Calls that only read a copy still take its locks, and fill in what is made at first need. */
static inline ferry_copy *ferry_writable_copy(const ferry_copy *copy) {
    return (ferry_copy *)(void *)ferry_bytes_at(ferry_address_of(copy));
}

static inline uint64_t ferry_copy_device_root(const ferry_copy *copy) {
    return ferry_address_of(ferry_device_address(copy, ferry_bytes_at(copy->args.root)));
}

/* An empty copy on the arguments' device. */
ferry_status ferry_copy_create(const ferry_call_args *args, ferry_copy **copy);

/* Gives the copy's layout its `reverse`, and those of the bases too. Accepts NULL. */
ferry_status ferry_copy_reverse(const ferry_copy *copy);

/* Makes a layout that was built against the copy's the new one, and leaves it empty. */
void ferry_copy_commit(ferry_copy *copy, ferry_layout *layout);

ferry_status ferry_check_copy(const ferry_copy *copy);

/* Refuses a base on another device. */
ferry_status ferry_check_base(const ferry_call_args *args, const ferry_open_device *device);

static inline const ferry_layout *ferry_base_layout(const ferry_call_args *args) {
    return args->options.base == NULL ? NULL : &args->options.base->layout;
}

/* At the end of a call: lets the workers sleep, and the kept host memory go, now or soon. */
void ferry_tidy_up(void);

#endif
