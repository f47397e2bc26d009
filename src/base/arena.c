#include "base/arena.h"

#include "base/address.h"
#include "base/memory.h"

#define FIRST_BLOCK (8 * FERRY_KIB)
#define LAST_SMALL_BLOCK (32 * FERRY_KIB)

typedef struct ferry_arena_block {
    _Alignas(16) struct ferry_arena_block *next;
} block;

static bool grow(ferry_arena *arena, size_t size) {
    size_t wanted = arena->total == 0 ? FIRST_BLOCK : LAST_SMALL_BLOCK;
    if (arena->total > 4 * LAST_SMALL_BLOCK) {
        wanted = FERRY_HUGE_PAGE_ROOM;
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
