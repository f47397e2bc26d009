/* One kernel that reads, writes and allocates as it is told, so that a test written in C runs
 * unchanged on both devices. A program links device_sim.c or device_gpu.cu. */
#ifndef FERRY_TESTS_DEVICE_H
#define FERRY_TESTS_DEVICE_H

#include <ferry/heap.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum order_kind {
    ORDER_READ,
    ORDER_WRITE,
    ORDER_MALLOC,     /* sets `address` */
    ORDER_HEAP_ALLOC, /* sets `address` */
    ORDER_FREE
} order_kind;

typedef struct order {
    order_kind kind;
    uint64_t address;
    size_t size;
    size_t offset; /* of its bytes in the launch's buffer */
    void *result;  /* on the host: where the bytes or the address are wanted */
} order;

typedef struct launch {
    order *orders; /* independent of each other */
    size_t order_count;
    unsigned char *bytes;
    size_t byte_count;
    ferry_heap heap;
} launch;

/* The name of ferry's back end for this device. */
const char *device_backend(void);

/* It leaves the process free to fork. */
bool device_is_present(void);

/* Runs the kernel, and waits for it. */
void device_execute(launch *work);

#ifdef __cplusplus
}
#endif

#endif
