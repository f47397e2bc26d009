#include "support/batch.h"

#include <signal.h>

char trial_name[256];

static unsigned char *add_order(batch *work, order task, size_t byte_count) {
    task.offset = work->bytes.count;
    LIST_ADD(work->orders, task);
    work->bytes.count += byte_count;
    LIST_RESERVE(work->bytes, work->bytes.count + 1);
    return work->bytes.at + task.offset;
}

void batch_read(batch *work, void *into, uint64_t address, size_t size) {
    CHECK(address != 0);
    (void)add_order(work, (order){ORDER_READ, address, size, 0, into}, size);
}

void batch_write(batch *work, uint64_t address, const void *from, size_t size) {
    CHECK(address != 0);
    memcpy(add_order(work, (order){ORDER_WRITE, address, size, 0, NULL}, size), from, size);
}

void batch_allocate(batch *work, order_kind kind, uint64_t *address, size_t size) {
    *address = 0;
    (void)add_order(work, (order){kind, 0, size, 0, address}, 0);
}

void batch_free(batch *work, uint64_t address) {
    (void)add_order(work, (order){ORDER_FREE, address, 0, 0, NULL}, 0);
}

void batch_run(batch *work) {
    if (work->orders.count == 0) {
        return;
    }
    launch all = {work->orders.at, work->orders.count, work->bytes.at, work->bytes.count,
                  work->heap};
    device_execute(&all);
    for (size_t i = 0; i < all.order_count; i++) {
        const order *task = &all.orders[i];
        if (task->kind == ORDER_READ) {
            memcpy(task->result, all.bytes + task->offset, task->size);
        } else if (task->result != NULL) {
            CHECK(task->address != 0);
            *(uint64_t *)task->result = task->address;
        }
    }
    free(all.orders);
    free(all.bytes);
    *work = (batch){.heap = all.heap};
}

ferry_context *device_context(unsigned threads) {
    ferry_context_options options = FERRY_CONTEXT_OPTIONS_INIT;
    options.backend = device_backend();
    options.threads = threads;
    ferry_context *context = NULL;
    CHECK_OK(ferry_context_create(&context, &options));
    return context;
}

static void print_trial(int signal_number) {
    (void)signal_number;
    const size_t length = strlen(trial_name);
    trial_name[length] = '\n';
    _exit(write(STDERR_FILENO, trial_name, length + 1) < 0 ? 2 : 1);
}

int run_device_cases(const test_case *cases, size_t count, int argc, char **argv) {
    if (!device_is_present()) {
        puts("skipped: no GPU");
        return TEST_SKIPPED;
    }
    const struct sigaction action = {.sa_handler = print_trial};
    CHECK(sigaction(SIGABRT, &action, NULL) == 0);
    return run_test_cases(cases, count, argc, argv);
}
