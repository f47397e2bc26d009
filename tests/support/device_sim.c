#include "support/check.h"
#include "support/device.h"

#include <ferry/sim.h>

const char *device_backend(void) {
    return "sim";
}

bool device_is_present(void) {
    return true;
}

static void *device_bytes(const order *task) {
    char *bytes = (char *)(uintptr_t)task->address;
    CHECK(ferry_sim_owns(bytes) && ferry_sim_owns(bytes + task->size - 1));
    return bytes;
}

static void obey(const launch *work, order *task) {
    switch (task->kind) {
    case ORDER_READ:
        memcpy(work->bytes + task->offset, device_bytes(task), task->size);
        break;
    case ORDER_WRITE:
        memcpy(device_bytes(task), work->bytes + task->offset, task->size);
        break;
    case ORDER_MALLOC:
        task->address = (uintptr_t)ferry_sim_malloc(task->size);
        break;
    case ORDER_HEAP_ALLOC:
        task->address = (uintptr_t)ferry_heap_alloc(work->heap, task->size);
        break;
    case ORDER_FREE:
        ferry_sim_free((void *)(uintptr_t)task->address);
        break;
    }
}

static void obey_all(void *argument) {
    const launch *work = argument;
    for (size_t i = 0; i < work->order_count; i++) {
        obey(work, &work->orders[i]);
    }
}

void device_execute(launch *work) {
    CHECK_OK(ferry_sim_launch(obey_all, work));
}
