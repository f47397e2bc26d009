/* One stage's worth of a cargo. */
#ifndef FERRY_TRANSFER_PARCEL_H
#define FERRY_TRANSFER_PARCEL_H

#include "transfer/cargo.h"
#include "transfer/port.h"

/* A place in a cargo: a segment, and an offset into the bytes of it that move. */
typedef struct ferry_mark {
    size_t segment;
    uint64_t offset;
} ferry_mark;

static inline bool ferry_mark_is_before(ferry_mark a, ferry_mark b) {
    return a.segment < b.segment || (a.segment == b.segment && a.offset < b.offset);
}

typedef struct ferry_parcel {
    ferry_cargo *cargo;
    ferry_port *port;
    ferry_stage *stage;
    bool is_by_kernel;
    bool bypasses_cache; /* for long arrays */
    ferry_mark begin;
    ferry_mark end; /* the furthest that it may go; loading sets it to where it got */
    size_t move_count;
    uint64_t bytes; /* that its moves carry */
    ferry_span writable;
} ferry_parcel;

/* Writes the stage's moves, and on the way up its bytes. */
ferry_status ferry_parcel_load(ferry_parcel *parcel);

/* After the moves down have finished: takes the stage's bytes to the host. */
ferry_status ferry_parcel_unload(ferry_parcel *parcel);

/* Checks that host memory of a copy is still readable. `known` remembers what is. */
ferry_status ferry_check_present(ferry_access *access, uint64_t host, uint64_t size,
                                 ferry_span *known);

#endif
