#include "device/device.h"

#include "base/figures.h"
#include "base/support.h"
#include "kernels/dispatch.h"

#include <ferry/sim.h>

/* Enough to divide the work as a GPU does, so that a wrong division fails here too. */
#define LANES 512

typedef struct transfer {
    void *target;
    const void *source;
    size_t size;
} transfer;

typedef struct launch {
    kernel_job job;
    uint64_t sum;
} launch;

const char *device_backend(void) {
    return "sim";
}

void device_start(void) {}

void device_describe(void) {
    remark(MACHINE, "device", "simulated: none of these is a GPU figure");
}

void *device_allocate(size_t size) {
    void *block = ferry_sim_malloc(size);
    if (!block) {
        fail("no simulated memory for %zu bytes", size);
    }
    return block;
}

void device_release(void *block) {
    ferry_sim_free(block);
}

void *device_allocate_pinned(size_t size) {
    return allocate(size);
}

static void copy_kernel(void *argument) {
    const transfer *bytes = argument;
    memcpy(bytes->target, bytes->source, bytes->size);
}

void device_send(void *device, const void *host, size_t size) {
    FERRY_MUST(ferry_sim_launch(copy_kernel, &(transfer){device, host, size}));
}

void device_fetch(void *host, const void *device, size_t size) {
    FERRY_MUST(ferry_sim_launch(copy_kernel, &(transfer){host, device, size}));
}

static void empty_kernel(void *argument) {
    (void)argument;
}

void device_wait(void) {
    FERRY_MUST(ferry_sim_launch(empty_kernel, NULL));
}

static void job_kernel(void *argument) {
    launch *running = argument;
    for (size_t i = 0; i < LANES; i++) {
        running->sum += run_lane(&running->job, (lane){i, LANES});
    }
}

uint64_t device_run(kernel_job job) {
    launch running = {job, 0};
    FERRY_MUST(ferry_sim_launch(job_kernel, &running));
    return running.sum;
}

void device_reserve_kernel_heap(size_t size) {
    (void)size; /* the simulated heap grows by itself */
}

static void place_kernel(void *argument) {
    const kernel_job *job = argument;
    void **nodes = job->root;
    for (size_t i = 0; i < job->count; i++) {
        nodes[i] = device_allocate(NODE_SIZE);
    }
}

void device_place_in_kernel_heap(void **nodes, size_t count) {
    FERRY_MUST(ferry_sim_launch(place_kernel, &(kernel_job){.root = nodes, .count = count}));
}
