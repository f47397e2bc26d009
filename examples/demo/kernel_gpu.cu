#include "kernels.h"

#include <cuda_runtime.h>
#include <stdlib.h>

static __global__ void measure_all(word_table table, word_query query) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < table.bucket_count) {
        measure_chain(table.buckets[i], &query);
    }
}

const char *find_gpu(void) {
    static cudaDeviceProp properties;
    /* The first call creates the context, which would otherwise count as time of the upload. */
    if (cudaFree(nullptr) != cudaSuccess ||
        cudaGetDeviceProperties(&properties, 0) != cudaSuccess) {
        return nullptr;
    }
    return properties.name;
}

void measure_on_gpu(word_table table, word_query query) {
    const unsigned threads = 256;
    measure_all<<<(unsigned)(table.bucket_count / threads + 1), threads>>>(table, query);
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess) {
        error = cudaDeviceSynchronize();
    }
    if (error != cudaSuccess) {
        fprintf(stderr, "the kernel failed: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}
