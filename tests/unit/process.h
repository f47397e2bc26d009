/* What tests need to know of their own process, and a cap on its memory. */
#ifndef FERRY_TESTS_UNIT_PROCESS_H
#define FERRY_TESTS_UNIT_PROCESS_H

#include "support/check.h"

#include <sys/resource.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(UNDER_VALGRIND)
#define SANITIZED 1
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED 0
#endif

static inline size_t address_space_in_use(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file != NULL && fgets(line, sizeof line, file) != NULL);
    CHECK(fclose(file) == 0);
    return strtoul(line, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

/* Lets the address space grow by `room` bytes at most. Gives the limit for lift_memory_cap. */
static inline struct rlimit cap_memory(size_t room) {
    struct rlimit before;
    CHECK(getrlimit(RLIMIT_AS, &before) == 0);
    const struct rlimit capped = {address_space_in_use() + room, before.rlim_max};
    CHECK(setrlimit(RLIMIT_AS, &capped) == 0);
    return before;
}

static inline void lift_memory_cap(struct rlimit before) {
    CHECK(setrlimit(RLIMIT_AS, &before) == 0);
}

#endif
