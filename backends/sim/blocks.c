#include "blocks.h"

#include "chunks.h"

#include <stdlib.h>
#include <string.h>

enum {
    HEAP_ALIGNMENT = 16,
    /* A block with pages of its own starts this far in, so that it has no more alignment than a
     * real device promises. */
    LONE_OFFSET = 256,
    LARGEST_SLOT = 2048,
    SLAB_PAGES = 4
};

typedef struct slot {
    uint16_t size; /* 0: free */
    uint16_t next_free;
} slot;

/* Pages that hold one block, or a slab: equal slots for the heap's small blocks, which touch. */
typedef struct span {
    ferry_sim_pages pages;
    ferry_sim_block lone;
    size_t slot_size; /* 0: not a slab */
    size_t slot_count;
    size_t used_count;
    size_t first_free;
    struct span *next; /* among the slabs of this slot size that have room */
    struct span **link;
    slot slots[];
} span;

static span *slabs_with_room[LARGEST_SLOT / HEAP_ALIGNMENT + 1];

static span *create_span(size_t page_count, size_t slot_count) {
    span *s = calloc(1, sizeof *s + slot_count * sizeof(slot));
    if (s == NULL) {
        return NULL;
    }
    s->pages.count = page_count;
    s->slot_count = slot_count;
    if (!ferry_sim_take_pages(&s->pages)) {
        free(s);
        return NULL;
    }
    return s;
}

static void destroy_span(span *s, size_t used) {
    ferry_sim_give_pages(&s->pages, used);
    free(s);
}

static void place(ferry_sim_block *block, const span *s, size_t offset) {
    block->address = s->pages.address + offset;
    block->back_door = s->pages.back_door + offset;
}

static bool add_lone_block(ferry_sim_block *block) {
    if (block->size > SIZE_MAX / 2) {
        return false;
    }
    span *s = create_span((LONE_OFFSET + block->size + FERRY_SIM_PAGE - 1) / FERRY_SIM_PAGE, 0);
    if (s == NULL) {
        return false;
    }
    place(block, s, LONE_OFFSET);
    s->lone = *block;
    return true;
}

static void enlist(span *slab) {
    slab->link = &slabs_with_room[slab->slot_size / HEAP_ALIGNMENT];
    slab->next = *slab->link;
    if (slab->next != NULL) {
        slab->next->link = &slab->next;
    }
    *slab->link = slab;
}

static void delist(const span *slab) {
    *slab->link = slab->next;
    if (slab->next != NULL) {
        slab->next->link = slab->link;
    }
}

static span *create_slab(size_t slot_size) {
    span *slab = create_span(SLAB_PAGES, (size_t)SLAB_PAGES * FERRY_SIM_PAGE / slot_size);
    if (slab == NULL) {
        return NULL;
    }
    slab->slot_size = slot_size;
    for (size_t i = 0; i < slab->slot_count; i++) {
        slab->slots[i].next_free = (uint16_t)(i + 1);
    }
    enlist(slab);
    return slab;
}

static bool add_small_block(ferry_sim_block *block) {
    const size_t units = (block->size + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT;
    span *slab = slabs_with_room[units];
    if (slab == NULL) {
        slab = create_slab(units * HEAP_ALIGNMENT);
    }
    if (slab == NULL) {
        return false;
    }
    slot *taken = &slab->slots[slab->first_free];
    place(block, slab, slab->first_free * slab->slot_size);
    taken->size = (uint16_t)block->size;
    slab->first_free = taken->next_free;
    if (++slab->used_count == slab->slot_count) {
        delist(slab);
    }
    return true;
}

bool ferry_sim_add_block(ferry_sim_block *block) {
    const bool small = block->owner == FERRY_SIM_HEAP && block->size <= LARGEST_SLOT;
    return small ? add_small_block(block) : add_lone_block(block);
}

bool ferry_sim_find_block(uint64_t address, ferry_sim_block *block) {
    const span *s = (const span *)ferry_sim_find_pages(address);
    if (s == NULL) {
        return false;
    }
    if (s->slot_size == 0) {
        *block = s->lone;
    } else {
        const size_t index = (address - s->pages.address) / s->slot_size;
        if (index >= s->slot_count) {
            return false;
        }
        *block = (ferry_sim_block){.size = s->slots[index].size, .owner = FERRY_SIM_HEAP};
        place(block, s, index * s->slot_size);
    }
    return address - block->address < block->size;
}

static void remove_small_block(span *slab, const ferry_sim_block *block) {
    const size_t index = (block->address - slab->pages.address) / slab->slot_size;
    ferry_sim_junk(block->back_door, block->size);
    slab->slots[index] = (slot){.next_free = (uint16_t)slab->first_free};
    slab->first_free = index;
    if (slab->used_count-- == slab->slot_count) {
        enlist(slab);
    }
    if (slab->used_count == 0) {
        delist(slab);
        destroy_span(slab, 0);
    }
}

void ferry_sim_remove_block(const ferry_sim_block *block) {
    span *s = (span *)ferry_sim_find_pages(block->address);
    if (s->slot_size == 0) {
        destroy_span(s, LONE_OFFSET + block->size);
    } else {
        remove_small_block(s, block);
    }
}

void ferry_sim_disown_blocks(void) {
    memset(slabs_with_room, 0, sizeof slabs_with_room);
    ferry_sim_disown_chunks();
}
