/* The blocks and pointers of a structure, found without ferry. */
#ifndef BENCH_INVENTORY_H
#define BENCH_INVENTORY_H

#include <stddef.h>

typedef struct host_block {
    char *start;
    size_t size;
} host_block;

typedef struct inventory {
    size_t bytes;
    size_t block_count;
    size_t link_count;  /* pointers that are not NULL */
    host_block *blocks; /* NULL while only counting */
    char **links;       /* the addresses of those pointers */
} inventory;

static inline void note_block(inventory *found, void *start, size_t size) {
    if (found->blocks) {
        found->blocks[found->block_count] = (host_block){start, size};
    }
    found->block_count++;
    found->bytes += size;
}

static inline void note_link(inventory *found, void *place, const void *target) {
    if (target && found->links) {
        found->links[found->link_count] = place;
    }
    found->link_count += target ? 1 : 0;
}

static inline void note_array(inventory *found, void *place, void *start, size_t size) {
    note_link(found, place, start);
    if (start) {
        note_block(found, start, size);
    }
}

/* A pointer whose target is noted elsewhere. */
#define NOTE_LINK(found, p) note_link(found, &(p), p)

/* A pointer, and the block that it alone leads to. */
#define NOTE_ARRAY(found, p, count) note_array(found, &(p), p, sizeof *(p) * (count))

#endif
