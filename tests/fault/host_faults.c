#include "host_faults.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Declares real_NAME, the C library's function, and wrap_NAME, which everyone else calls. */
#define WRAP(name)                                                                                 \
    __typeof__(name) real_##name __asm__("__real_" #name);                                         \
    __typeof__(name) wrap_##name __asm__("__wrap_" #name)

WRAP(malloc);
WRAP(calloc);
WRAP(realloc);
WRAP(aligned_alloc);
WRAP(posix_memalign);
WRAP(free);
WRAP(mmap);
WRAP(munmap);
WRAP(fopen);
WRAP(pthread_create);

enum { SPARED_CALLS = 500 };

/* Each strikes as it passes from 1 to 0. */
static atomic_long allocations_until_fault;
static atomic_long starts_until_fault;
static atomic_bool struck;
static atomic_bool threads_are_forbidden;
static atomic_size_t blocks;
static atomic_size_t bytes;

void fail_allocation(size_t n) {
    allocations_until_fault = (long)n;
}

void fail_thread_start(size_t n) {
    starts_until_fault = (long)n;
}

bool host_fault_has_struck(void) {
    return struck;
}

void forbid_threads(bool forbidden) {
    threads_are_forbidden = forbidden;
}

size_t live_blocks(void) {
    return blocks;
}

size_t mapped_bytes(void) {
    return bytes;
}

static bool strikes(atomic_long *countdown) {
    if (atomic_fetch_sub(countdown, 1) != 1) {
        return false;
    }
    struck = true;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    blocks += block != NULL;
    return block;
}

void *wrap_malloc(size_t size) {
    return strikes(&allocations_until_fault) ? NULL : counted(real_malloc(size));
}

void *wrap_calloc(size_t count, size_t size) {
    return strikes(&allocations_until_fault) ? NULL : counted(real_calloc(count, size));
}

void *wrap_realloc(void *block, size_t size) {
    if (block == NULL) {
        return wrap_malloc(size);
    }
    return strikes(&allocations_until_fault) ? NULL : real_realloc(block, size);
}

void *wrap_aligned_alloc(size_t alignment, size_t size) {
    return strikes(&allocations_until_fault) ? NULL : counted(real_aligned_alloc(alignment, size));
}

static int allocate_aligned(void **block, size_t alignment, size_t size) {
    const int error = real_posix_memalign(block, alignment, size);
    blocks += error == 0;
    return error;
}

int wrap_posix_memalign(void **block, size_t alignment, size_t size) {
    return strikes(&allocations_until_fault) ? ENOMEM : allocate_aligned(block, alignment, size);
}

void *allocate_mostly_spared(size_t size, size_t alignment, void *user) {
    (void)user;
    static size_t calls;
    void *block = NULL;
    if (calls++ % SPARED_CALLS == 0 && strikes(&allocations_until_fault)) {
        return NULL;
    }
    alignment = alignment < sizeof block ? sizeof block : alignment;
    return allocate_aligned(&block, alignment, size) == 0 ? block : NULL;
}

void wrap_free(void *block) {
    blocks -= block != NULL;
    real_free(block);
}

void *wrap_mmap(void *start, size_t size, int protection, int flags, int file, off_t offset) {
    if (strikes(&allocations_until_fault)) {
        return MAP_FAILED;
    }
    void *mapped = real_mmap(start, size, protection, flags, file, offset);
    bytes += mapped == MAP_FAILED ? 0 : size;
    return mapped;
}

int wrap_munmap(void *start, size_t size) {
    bytes -= size;
    return real_munmap(start, size);
}

FILE *wrap_fopen(const char *path, const char *mode) {
    return strikes(&allocations_until_fault) ? NULL : real_fopen(path, mode);
}

int wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                        void *argument) {
    if (threads_are_forbidden || strikes(&starts_until_fault)) {
        return EAGAIN;
    }
    return real_pthread_create(thread, attributes, run, argument);
}
