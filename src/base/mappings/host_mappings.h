/* Which host memory may be read or written, learnt without touching it. What is learnt holds for
 * one call only, because the user's mappings change between calls. */
#ifndef FERRY_BASE_MAPPINGS_HOST_MAPPINGS_H
#define FERRY_BASE_MAPPINGS_HOST_MAPPINGS_H

#include "base/address.h"
#include "base/containers/list.h"
#include "base/threads/mutex.h"

#include <ferry/status.h>
#include <pthread.h>
#include <stdatomic.h>

typedef enum ferry_permission {
    FERRY_READABLE,
    FERRY_WRITABLE,
    FERRY_RESERVED, /* mapped but closed, as all device memory is */
    FERRY_PERMISSIONS
} ferry_permission;

typedef FERRY_LIST(ferry_span) ferry_spans;

/* One mapping of a file, or other mappings that touch. */
typedef struct ferry_map_entry {
    ferry_span span;
    _Atomic uint64_t usable_end; /* less than the span's if the file is shorter; 0 until asked */
} ferry_map_entry;

typedef FERRY_LIST(ferry_map_entry) ferry_map_entries;

enum { FERRY_MOST_PROBES = 8, FERRY_MOST_QUERIES = 32 };

/* Pages that a probe has found good. */
typedef struct ferry_probed {
    ferry_span span;
    ferry_permission permission;
    atomic_bool is_set;
} ferry_probed;

typedef struct ferry_mapping {
    ferry_span span;
    bool is_writable;
} ferry_mapping;

/* Any number of threads may share one. It asks the kernel about pages, then about mappings, and
 * then for the whole map: each costs more than the one before, and answers more. */
typedef struct ferry_host_mappings {
    pthread_mutex_t lock;
    atomic_uint probes;
    ferry_probed probed[FERRY_MOST_PROBES];
    atomic_uint mapping_count;
    ferry_mapping mappings[FERRY_MOST_QUERIES]; /* readable ones */
    atomic_bool has_map;
    ferry_map_entries spans[FERRY_PERMISSIONS];
} ferry_host_mappings;

#define FERRY_HOST_MAPPINGS_INIT                                                                   \
    { .lock = FERRY_BRIEF_MUTEX_INIT }

/* Gives memory with that permission around `address`: all `size` bytes if they have it, as many as
 * have it otherwise, and an empty span if the first has not. Pages past the end of a mapped file
 * are neither readable nor writable. */
ferry_status ferry_host_mappings_find(ferry_host_mappings *mappings, ferry_permission permission,
                                      uint64_t address, uint64_t size, ferry_span *span);

/* The same, but never less than a whole mapping. */
ferry_status ferry_host_mappings_find_whole(ferry_host_mappings *mappings,
                                            ferry_permission permission, uint64_t address,
                                            uint64_t size, ferry_span *span);

/* Leaves `span` alone if it holds the bytes already. */
static inline ferry_status ferry_host_mappings_update(ferry_host_mappings *mappings,
                                                      ferry_permission permission, uint64_t address,
                                                      uint64_t size, ferry_span *span) {
    return ferry_span_holds(*span, address, size)
               ? FERRY_OK
               : ferry_host_mappings_find(mappings, permission, address, size, span);
}

/* Drops what is known, after memory may have been mapped. No other thread may be using it. */
void ferry_host_mappings_forget(ferry_host_mappings *mappings);

void ferry_host_mappings_free(ferry_host_mappings *mappings);

#endif
