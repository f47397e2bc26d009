/* Gives a host shape its places in one new block of the other side. */
#ifndef FERRY_LAYOUT_PLACE_H
#define FERRY_LAYOUT_PLACE_H

#include "layout/shape.h"

/* What cudaMalloc gives, and what arrays of this size get from ferry. */
enum { FERRY_BLOCK_ALIGNMENT = 256, FERRY_LARGE_ARRAY = 4096 };

/* Memory that is placed as one. Its address must equal `model` modulo `modulus`. */
typedef struct ferry_need {
    uint64_t size;
    uint64_t model;
    uint64_t modulus;
} ferry_need;

/* The need of the run that starts at `first`, and the index behind that run. Not for a matrix. */
ferry_need ferry_run_need(const ferry_map *segments, size_t first, size_t *end);
ferry_need ferry_annex_need(const ferry_annex *annex);

/* The first index from `index` on at which a run starts, or `end`. */
size_t ferry_next_run(const ferry_map *segments, size_t index, size_t end);

FERRY_HOT void ferry_place_run(ferry_map *segments, size_t first, size_t end, uint64_t target) {
    for (size_t i = first; i < end; i++) {
        segments->records[i].target = target;
        target += segments->records[i].size;
    }
}

/* Once the annexes have targets: passes them on to the matrices' rows. */
ferry_status ferry_place_rows(ferry_shape *shape);

typedef struct ferry_packing {
    ferry_shape *shape;
    uint64_t margin; /* kept free on both sides of a large run */
    uint64_t size;
    uint64_t alignment; /* that the block's address needs */
    uint64_t *offsets;  /* of each slice's runs, and then of the annexes */
    uint64_t base;
} ferry_packing;

/* For a packing whose shape and margin are set. The caller releases `offsets` in the end. */
ferry_status ferry_packing_measure(ferry_packing *packing, unsigned threads);
ferry_status ferry_packing_assign(ferry_packing *packing, uint64_t base, unsigned threads);

#endif
