#include "device/device.h"

#include "kernels/dispatch.h"

extern "C" {
#include "base/figures.h"
#include "base/support.h"
}

#include <cuda_runtime.h>
#include <stdio.h>

#define MUST(call) must((call), #call)

static const unsigned BLOCKS = 512;
static const unsigned BLOCK_SIZE = 256;

static unsigned long long *device_sum;

static void must(cudaError_t error, const char *call) {
    if (error != cudaSuccess) {
        fail("%s: %s", call, cudaGetErrorString(error));
    }
}

static __device__ lane this_lane() {
    return {(size_t)blockIdx.x * blockDim.x + threadIdx.x, (size_t)gridDim.x * blockDim.x};
}

static __global__ void run_job(kernel_job job, unsigned long long *sum) {
    unsigned long long result = run_lane(&job, this_lane());
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
        result += __shfl_down_sync(0xffffffffU, result, distance);
    }
    if (threadIdx.x % warpSize == 0) {
        atomicAdd(sum, result);
    }
}

/* A kernel of its own, so that the others do not bring the kernels' heap into being. */
static __global__ void place_in_kernel_heap(void **nodes, size_t count) {
    const lane self = this_lane();
    for (size_t i = self.index; i < count; i += self.count) {
        nodes[i] = malloc(NODE_SIZE);
        if (!nodes[i]) {
            __trap();
        }
    }
}

const char *device_backend(void) {
    return "cuda";
}

void device_start(void) {
    const cudaError_t error = cudaFree(nullptr);
    if (error != cudaSuccess) {
        fail("the benchmark needs an NVIDIA GPU and its driver (%s). Without one, "
             "ferry_bench_host runs the host's share on the simulated device.",
             cudaGetErrorString(error));
    }
    MUST(cudaMalloc(&device_sum, sizeof *device_sum));
}

static void describe_driver(void) {
    int version = 0;
    MUST(cudaDriverGetVersion(&version));
    char release[32] = "unknown";
    if (FILE *file = fopen("/sys/module/nvidia/version", "r")) {
        if (fscanf(file, "%31s", release) != 1) {
            strcpy(release, "unknown");
        }
        fclose(file);
    }
    remark(MACHINE, "driver", "%s, for CUDA %d.%d", release, version / 1000, version % 1000 / 10);
}

void device_describe(void) {
    cudaDeviceProp properties;
    MUST(cudaGetDeviceProperties(&properties, 0));
    remark(MACHINE, "device", "%s", properties.name);
    describe_driver();
}

void *device_allocate(size_t size) {
    void *block = nullptr;
    MUST(cudaMalloc(&block, size));
    return block;
}

void device_release(void *block) {
    MUST(cudaFree(block));
}

void *device_allocate_pinned(size_t size) {
    void *block = nullptr;
    MUST(cudaMallocHost(&block, size));
    return block;
}

void device_send(void *device, const void *host, size_t size) {
    MUST(cudaMemcpy(device, host, size, cudaMemcpyHostToDevice));
}

void device_fetch(void *host, const void *device, size_t size) {
    MUST(cudaMemcpy(host, device, size, cudaMemcpyDeviceToHost));
}

void device_wait(void) {
    MUST(cudaStreamSynchronize(nullptr));
}

uint64_t device_run(kernel_job job) {
    MUST(cudaMemsetAsync(device_sum, 0, sizeof *device_sum));
    run_job<<<BLOCKS, BLOCK_SIZE>>>(job, device_sum);
    MUST(cudaGetLastError());
    unsigned long long sum = 0;
    device_fetch(&sum, device_sum, sizeof sum);
    return sum;
}

void device_reserve_kernel_heap(size_t size) {
    MUST(cudaDeviceSetLimit(cudaLimitMallocHeapSize, size));
}

void device_place_in_kernel_heap(void **nodes, size_t count) {
    place_in_kernel_heap<<<BLOCKS, BLOCK_SIZE>>>(nodes, count);
    MUST(cudaGetLastError());
    device_wait();
}
