#include "table.h"

#include <stdlib.h>

static void must(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        exit(1);
    }
}

/* ferry's default context follows cudaSetDevice. */
void choose_device(int rank) {
    int devices = 0;
    must(cudaGetDeviceCount(&devices));
    must(cudaSetDevice(rank % devices));
}

static __global__ void sum_rows(const Table *table, Share *share) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < share->count) {
        sum_row(table, share, i);
    }
}

void launch_sums(const Table *table, Share *share, int count) {
    sum_rows<<<count / 256 + 1, 256>>>(table, share);
    must(cudaGetLastError());
}
