/* The source for device memory of which the host has no version, whoever allocated it. */
#ifndef FERRY_TRANSFER_FOREIGN_H
#define FERRY_TRANSFER_FOREIGN_H

#include "base/access.h"
#include "base/crew.h"
#include "layout/map.h"
#include "transfer/gather.h"
#include "transfer/mirror.h"

enum { FERRY_RECENT_AREAS = 4 };

/* Device memory that is all read in the same way. */
typedef struct ferry_area {
    ferry_span starts; /* the addresses that are known to lie in it */
    ferry_span span;   /* how far a read from there may go */
    ferry_mirror *mirror;
    bool is_opaque;
} ferry_area;

typedef struct ferry_foreign {
    ferry_source source;
    ferry_link *link;
    ferry_access *access;
    const ferry_atlas *base; /* by device address */
    const void *copy;        /* if not NULL, the blocks of any other copy are refused */
    bool grants_empties;
    ferry_gatherer gatherer;
    pthread_mutex_t lock; /* for the two tables */
    ferry_table mirrors;
    ferry_table heap_pages;
    struct {
        ferry_area areas[FERRY_RECENT_AREAS];
        unsigned oldest;
    } recent[FERRY_MOST_THREADS];
} ferry_foreign;

/* It holds nothing after its source's `forget`. */
void ferry_foreign_init(ferry_foreign *foreign, ferry_link *link, ferry_access *access,
                        const ferry_atlas *base);

/* FERRY_E_POINTER if the address is provably no device memory that may be read. */
ferry_status ferry_foreign_area(ferry_foreign *foreign, unsigned seat, uint64_t address,
                                const ferry_area **area);

#endif
