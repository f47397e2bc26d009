/* What every part of the benchmark needs: failing, allocating, counting and telling the time. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <stddef.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIB ((size_t)1 << 20)

/* Prints the message and ends the process with status 1. */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);

/* As malloc, but it fails instead of giving NULL. */
void *allocate(size_t size);

/* A workload's count at a scale: at least 1. */
size_t scaled(size_t count, double scale);

/* A number from `low` to `high`. Every process draws the same sequence. */
size_t random_between(size_t low, size_t high);

double seconds_on(clockid_t clock);

/* The CPUs that this process may use. */
int cpu_count(void);

#endif
