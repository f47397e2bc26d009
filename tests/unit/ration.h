/* Allocation hooks that keep count, refuse blocks that are not theirs, and can run dry. */
#ifndef FERRY_TESTS_UNIT_RATION_H
#define FERRY_TESTS_UNIT_RATION_H

#include "support/check.h"

enum { RATION_CAPACITY = 64 };

typedef struct ration {
    size_t budget; /* how many more allocations succeed, at most RATION_CAPACITY */
    size_t live;
    void *blocks[RATION_CAPACITY];
} ration;

static inline void *ration_allocate(size_t size, size_t alignment, void *user) {
    ration *hooks = user;
    void *block = NULL;
    if (hooks->budget == 0) {
        return NULL;
    }
    CHECK(posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, size) == 0);
    hooks->budget--;
    hooks->blocks[hooks->live++] = block;
    return block;
}

/* Gives `live` for a block that is not in the ration. */
static inline size_t ration_find(const ration *hooks, const void *block) {
    size_t at = 0;
    while (at < hooks->live && hooks->blocks[at] != block) {
        at++;
    }
    return at;
}

static inline void ration_release(void *block, void *user) {
    ration *hooks = user;
    const size_t at = ration_find(hooks, block);
    CHECK(at < hooks->live);
    hooks->blocks[at] = hooks->blocks[--hooks->live];
    free(block);
}

static inline ferry_options with_ration(ration *hooks, size_t budget) {
    ferry_options options = FERRY_OPTIONS_INIT;
    CHECK(budget <= RATION_CAPACITY);
    *hooks = (ration){.budget = budget};
    options.user = hooks;
    options.allocate = ration_allocate;
    options.release = ration_release;
    return options;
}

#endif
