/* Where hand flattens a structure: a pinned buffer that one copy then takes to a device buffer. */
#ifndef BENCH_ARENA_H
#define BENCH_ARENA_H

#include <stddef.h>
#include <string.h>

/* Nothing that is put into an arena is aligned to more. */
#define ARENA_MAX_ALIGNMENT 8

typedef struct arena {
    char *host;
    char *device;
    size_t used;
} arena;

static inline void *arena_take(arena *flat, size_t size, size_t alignment) {
    const size_t start = (flat->used + alignment - 1) & ~(alignment - 1);
    flat->used = start + size;
    return flat->host + start;
}

#define ARENA_NEW(flat, T, count) ((T *)arena_take(flat, sizeof(T) * (count), _Alignof(T)))

/* The address that a byte of the buffer will have on the device. */
static inline void *arena_on_device(const arena *flat, const void *host) {
    return flat->device + ((const char *)host - flat->host);
}

static inline void *arena_put(arena *flat, const void *source, size_t size, size_t alignment) {
    return arena_on_device(flat, memcpy(arena_take(flat, size, alignment), source, size));
}

/* Copies an array without pointers, and gives its device address. */
#define ARENA_PUT(flat, array, count)                                                              \
    arena_put(flat, array, sizeof *(array) * (count), _Alignof(__typeof__(*(array))))

static inline char *arena_put_text(arena *flat, const char *text) {
    return text ? ARENA_PUT(flat, text, strlen(text) + 1) : NULL;
}

#endif
