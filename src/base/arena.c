#include "base/arena.h"

#include "base/address.h"
#include "base/memory.h"

#define SMALL_BLOCK (8 * FERRY_KIB)
#define MIDDLE_BLOCK (256 * FERRY_KIB - FERRY_BLOCK_OVERHEAD)
#define HUGE_BLOCK (2 * FERRY_MIB - FERRY_BLOCK_OVERHEAD)

typedef struct ferry_arena_block {
    _Alignas(16) struct ferry_arena_block *next;
} block;

static bool grow(ferry_arena *arena, size_t size) {
    size_t wanted = arena->total < 2 * SMALL_BLOCK ? SMALL_BLOCK : MIDDLE_BLOCK;
    if (arena->total > MIDDLE_BLOCK) {
        wanted = HUGE_BLOCK;
    }
    wanted = ferry_max(wanted, sizeof(block) + size);
    block *fresh = ferry_allocate(wanted);
    if (fresh == NULL) {
        return false;
    }
    fresh->next = arena->blocks;
    *arena = (ferry_arena){fresh, (unsigned char *)(fresh + 1), wanted - sizeof(block),
                           arena->total + wanted};
    return true;
}

void *ferry_arena_take(ferry_arena *arena, size_t size) {
    size = ferry_align_up(size, 16);
    if (size > arena->room && !grow(arena, size)) {
        return NULL;
    }
    void *taken = arena->cursor;
    arena->cursor += size;
    arena->room -= size;
    return taken;
}

void ferry_arena_free(ferry_arena *arena) {
    while (arena->blocks != NULL) {
        block *next = arena->blocks->next;
        ferry_release(arena->blocks);
        arena->blocks = next;
    }
    *arena = (ferry_arena){0};
}
