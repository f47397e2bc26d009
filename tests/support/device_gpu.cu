#include "support/device.h"
#include "support/gpu.h"

const char *device_backend(void) {
    return "cuda";
}

bool device_is_present(void) {
    return run_in_child(exit_unless_gpu) == 0;
}

static __device__ void copy_with_block(unsigned char *to, const unsigned char *from, size_t size) {
    for (size_t i = threadIdx.x; i < size; i += blockDim.x) {
        to[i] = from[i];
    }
}

/* One block for each order. */
static __global__ void obey(order *orders, unsigned char *bytes, ferry_heap heap) {
    const order task = orders[blockIdx.x];
    unsigned char *memory = (unsigned char *)task.address;
    __syncthreads();
    if (task.kind == ORDER_READ) {
        copy_with_block(bytes + task.offset, memory, task.size);
    } else if (task.kind == ORDER_WRITE) {
        copy_with_block(memory, bytes + task.offset, task.size);
    } else if (threadIdx.x == 0 && task.kind == ORDER_MALLOC) {
        orders[blockIdx.x].address = (uint64_t)malloc(task.size);
    } else if (threadIdx.x == 0 && task.kind == ORDER_HEAP_ALLOC) {
        orders[blockIdx.x].address = (uint64_t)ferry_heap_alloc(heap, task.size);
    } else if (threadIdx.x == 0) {
        free(memory);
    }
}

/* Page-locked memory that the kernel reads in place. It lasts as long as the process. */
static unsigned char *shared_buffer(size_t size) {
    static void *buffer;
    static size_t capacity;
    if (size > capacity) {
        CHECK_CUDA(cudaFreeHost(buffer));
        capacity = 2 * size + 65536;
        CHECK_CUDA(cudaMallocHost(&buffer, capacity));
    }
    return (unsigned char *)buffer;
}

void device_execute(launch *work) {
    const size_t order_bytes = work->order_count * sizeof(order);
    unsigned char *orders = shared_buffer(order_bytes + work->byte_count);
    unsigned char *bytes = orders + order_bytes;
    memcpy(orders, work->orders, order_bytes);
    memcpy(bytes, work->bytes, work->byte_count);
    obey<<<(unsigned)work->order_count, 128>>>((order *)orders, bytes, work->heap);
    CHECK_CUDA(cudaGetLastError());
    CHECK_CUDA(cudaStreamSynchronize(0));
    memcpy(work->orders, orders, order_bytes);
    memcpy(work->bytes, bytes, work->byte_count);
}
