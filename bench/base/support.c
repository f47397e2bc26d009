#include "base/support.h"

#include <sched.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ferry_bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void *allocate(size_t size) {
    void *block = malloc(size == 0 ? 1 : size);
    if (!block) {
        fail("no memory for %zu bytes", size);
    }
    return block;
}

size_t scaled(size_t count, double scale) {
    const size_t result = (size_t)((double)count * scale);
    return result == 0 ? 1 : result;
}

size_t random_between(size_t low, size_t high) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return low + (size_t)(state >> 24) % (high - low + 1);
}

double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int cpu_count(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        fail("cannot tell which CPUs this process may use");
    }
    return CPU_COUNT(&allowed);
}
