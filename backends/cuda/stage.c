/* Stages and their moves: plain copies for few or large ones, and one kernel for the rest. */
#include "device.h"
#include "move_kernel.h"

enum {
    /* A plain copy costs a few microseconds, but the kernel has to be compiled on first need. */
    MOST_PLAIN_MOVES = 32,
    BLOCK_SIZE = 256,
    /* About as many threads as a large GPU holds at once. */
    MOST_THREADS = 1 << 18,
    /* Every warp reads its move across the link. A few such teams fill the link. */
    LARGEST_TEAM_SHIFT = 11
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
static const char kernel_ptx[] =
#include "move_kernel.inc"
    ;
#pragma GCC diagnostic pop

/* With unified addressing, kernels reach the block at its host address. */
ferry_status ferry_cuda_create_stage(ferry_device *device, ferry_stage *stage) {
    (void)device;
    const size_t first_move = (stage->size + sizeof(ferry_move) - 1) / sizeof(ferry_move);
    const size_t total = (first_move + stage->move_capacity) * sizeof(ferry_move);
    void *block = NULL;
    ferry_status status = CUDA_CALL(cuMemHostAlloc, &block, total, FERRY_CU_MEMHOSTALLOC_DEVICEMAP);
    if (status == FERRY_E_DEVICE_MEMORY) {
        return ferry_fail(FERRY_E_HOST_MEMORY,
                          "out of page-locked host memory: %zu bytes were needed: %s", total,
                          ferry_error());
    }
    FERRY_TRY(status);
    status = CUDA_CALL(cuStreamCreate, &stage->queue, FERRY_CU_STREAM_NON_BLOCKING);
    if (status != FERRY_OK) {
        (void)ferry_cuda.cuMemFreeHost(block);
        return status;
    }
    stage->bytes = block;
    stage->moves = (ferry_move *)block + first_move;
    return FERRY_OK;
}

void ferry_cuda_destroy_stage(ferry_device *device, ferry_stage *stage) {
    (void)device;
    if (!ferry_cuda_forked()) {
        (void)ferry_cuda.cuStreamDestroy(stage->queue);
        (void)ferry_cuda.cuMemFreeHost(stage->bytes);
    }
}

static ferry_status copy_plainly(const ferry_move *move, ferry_move_kind kind, void *queue) {
    switch (kind) {
    case FERRY_MOVE_UP:
        return CUDA_CALL(cuMemcpyHtoDAsync, move->to, (const void *)(uintptr_t)move->from,
                         move->size, queue);
    case FERRY_MOVE_DOWN:
        return CUDA_CALL(cuMemcpyDtoHAsync, (void *)(uintptr_t)move->to, move->from, move->size,
                         queue);
    case FERRY_MOVE_ACROSS:
        return CUDA_CALL(cuMemcpyDtoDAsync, move->to, move->from, move->size, queue);
    default:
        return CUDA_CALL(cuMemsetD8Async, move->to, 0, move->size, queue);
    }
}

static ferry_status load_kernel(ferry_device *device) {
    void *module = NULL;
    void *kernel = NULL;
    FERRY_TRY(CUDA_CALL(cuModuleLoadData, &module, kernel_ptx));
    const ferry_status status = CUDA_CALL(cuModuleGetFunction, &kernel, module, MOVE_KERNEL_NAME);
    if (status != FERRY_OK) {
        (void)ferry_cuda.cuModuleUnload(module);
        return status;
    }
    device->module = module;
    device->kernel = kernel;
    return FERRY_OK;
}

/* Enough threads for each to move one word of the largest move, as far as the limits allow. */
static uint32_t team_shift_for(size_t count, uint64_t largest) {
    uint32_t shift = 0;
    while (shift < LARGEST_TEAM_SHIFT && ((uint64_t)WIDEST_ACCESS << shift) < largest &&
           count << (shift + 1) <= MOST_THREADS) {
        shift++;
    }
    return shift;
}

static bool has_kernel(ferry_device *device) {
    if (pthread_mutex_trylock(&device->kernel_lock) != 0) {
        return false; /* another thread may be waiting to load it */
    }
    const bool is_loaded = device->kernel != NULL;
    (void)pthread_mutex_unlock(&device->kernel_lock);
    return is_loaded;
}

static ferry_status launch(ferry_device *device, move_job job, void *queue) {
    (void)pthread_mutex_lock(&device->kernel_lock);
    const ferry_status status = device->kernel == NULL ? load_kernel(device) : FERRY_OK;
    void *kernel = device->kernel;
    (void)pthread_mutex_unlock(&device->kernel_lock);
    FERRY_TRY(status);
    const unsigned blocks =
        (unsigned)(((job.count << job.team_shift) + BLOCK_SIZE - 1) / BLOCK_SIZE);
    void *parameters[] = {&job};
    return CUDA_CALL(cuLaunchKernel, kernel, blocks, 1, 1, BLOCK_SIZE, 1, 1, 0, queue, parameters,
                     NULL);
}

ferry_status ferry_cuda_start(ferry_device *device, ferry_stage *stage, ferry_move_kind kind,
                              size_t count) {
    size_t takeable = 0;
    uint64_t flags = 0;
    uint64_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        const ferry_move *move = &stage->moves[i];
        if (kernel_takes(move)) {
            takeable++;
            flags |= move->flags;
            if ((move->flags & FERRY_MOVE_STRING) == 0 && move->size > largest) {
                largest = move->size;
            }
        }
    }
    const bool by_kernel =
        (flags & FERRY_MOVE_BY_KERNEL) != 0 ||
        (takeable > MOST_PLAIN_MOVES && (!stage->is_impatient || has_kernel(device)));
    for (size_t i = 0; i < count; i++) {
        if (!by_kernel || !kernel_takes(&stage->moves[i])) {
            FERRY_TRY(copy_plainly(&stage->moves[i], kind, stage->queue));
        }
    }
    if (!by_kernel) {
        return FERRY_OK;
    }
    const move_job job = {stage->moves, count, team_shift_for(count, largest),
                          kind == FERRY_MOVE_ZERO};
    return launch(device, job, stage->queue);
}

ferry_status ferry_cuda_finish(ferry_device *device, ferry_stage *stage) {
    (void)device;
    return CUDA_CALL(cuStreamSynchronize, stage->queue);
}
