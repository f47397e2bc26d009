/* A structure for the MPI benchmark, and the ways in which people broadcast it without ferry. */
#ifndef FERRY_BENCH_MPI_WORKLOAD_H
#define FERRY_BENCH_MPI_WORKLOAD_H

#include <ferry/mpi.h>
#include <stdlib.h>

/* Takes the structure on rank 0, and NULL on the others. Gives each rank's own, from malloc. */
typedef void *broadcast_method(void *structure);

typedef struct workload {
    const char *name;
    const ferry_type *(*type)(void);
    /* Each step of `shrink` halves the structure. */
    void *(*build)(unsigned shrink, size_t *payload);
    uint64_t (*digest)(const void *structure);
    void (*destroy)(void *structure);
    broadcast_method *each_object;
    broadcast_method *by_hand;
} workload;

extern const workload jagged_workload;
extern const workload tree_workload;

static inline void *allocate(size_t size) {
    void *block = malloc(size);
    if (block == NULL) {
        (void)fprintf(stderr, "out of memory: %zu bytes were needed\n", size);
        exit(1);
    }
    return block;
}

static inline void broadcast_bytes(void *bytes, size_t size) {
    MPI_Bcast(bytes, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD);
}

/* Broadcasts rank 0's block. The others pass NULL, and get a new one. */
static inline void *broadcast_block(void *block, size_t size) {
    void *own = block != NULL ? block : allocate(size);
    broadcast_bytes(own, size);
    return own;
}

/* A linear congruential step, for random numbers and for digests. */
static inline uint64_t mix(uint64_t state, uint64_t value) {
    return state * 6364136223846793005U + value;
}

static inline size_t random_below(uint64_t *state, size_t bound) {
    *state = mix(*state, 1);
    return (size_t)(*state >> 33U) % bound;
}

#endif
