/* Many small allocations of one thread that are released together. Zero is an empty arena. */
#ifndef FERRY_BASE_ARENA_H
#define FERRY_BASE_ARENA_H

#include <stddef.h>

typedef struct ferry_arena {
    struct ferry_arena_block *blocks;
    unsigned char *cursor;
    size_t room;
    size_t total;
} ferry_arena;

/* Aligned to 16 bytes. On failure it gives NULL and sets the message. */
void *ferry_arena_take(ferry_arena *arena, size_t size);
void ferry_arena_free(ferry_arena *arena);

#endif
