/* The types of the example, and the work that a kernel does on them. */
#ifndef TABLE_H
#define TABLE_H

#include <ferry/ferry.h>

typedef struct Table {
    int count;
    int *lengths;
    float **rows;
} Table;

FERRY_DESCRIBE(Table, self) {
    FERRY_ARRAY(self->lengths, self->count);
    FERRY_ARRAY(self->rows, self->count);
    FERRY_FOR (i, self->count) {
        FERRY_ARRAY(self->rows[i], self->lengths[i]);
    }
}

/* One rank's rows, and their sums. */
typedef struct Share {
    int first;
    int count;
    float *sums;
} Share;

FERRY_DESCRIBE(Share, self) {
    FERRY_ARRAY(self->sums, self->count, FERRY_OUT);
}

#ifdef __CUDACC__
#define DEVICE __device__
#else
#define DEVICE
#endif

static inline DEVICE void sum_row(const Table *table, Share *share, int i) {
    const int row = share->first + i;
    for (int k = 0; k < table->lengths[row]; k++) {
        share->sums[i] += table->rows[row][k];
    }
}

/* device_cuda.cu has these two for a GPU, and device_sim.c for the simulated device. */
#ifdef __cplusplus
extern "C" {
#endif
void choose_device(int rank);
void launch_sums(const Table *table, Share *share, int count);
#ifdef __cplusplus
}
#endif

#endif
