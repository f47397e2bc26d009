/* Collects orders for the kernel of device.h, so that many accesses cost one launch. */
#ifndef FERRY_TESTS_BATCH_H
#define FERRY_TESTS_BATCH_H

#include "support/device.h"
#include "support/list.h"

/* A zeroed one is empty. */
typedef struct batch {
    LIST_OF(order) orders;
    LIST_OF(unsigned char) bytes;
    ferry_heap heap; /* for ORDER_HEAP_ALLOC */
} batch;

/* `into` and `address` are filled in by batch_run. No size is 0. */
void batch_read(batch *work, void *into, uint64_t address, size_t size);
void batch_write(batch *work, uint64_t address, const void *from, size_t size);
void batch_allocate(batch *work, order_kind kind, uint64_t *address, size_t size);
void batch_free(batch *work, uint64_t address);

/* Launches the orders, and empties the batch. */
void batch_run(batch *work);

/* A context on the device that the program was linked for. */
ferry_context *device_context(unsigned threads);

/* TEST_MAIN for such a program. */
#define DEVICE_TEST_MAIN(...)                                                                      \
    int main(int argc, char **argv) {                                                              \
        static const test_case cases[] = {__VA_ARGS__};                                            \
        return run_device_cases(cases, sizeof cases / sizeof *cases, argc, argv);                  \
    }
int run_device_cases(const test_case *cases, size_t count, int argc, char **argv);

/* Names the trial in progress. It is printed if a check aborts the process. */
#define NAME_TRIAL(...) ((void)snprintf(trial_name, sizeof trial_name, __VA_ARGS__))
extern char trial_name[256];

#endif
