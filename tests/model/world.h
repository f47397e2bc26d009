/* The model: every object and array, with what each side should hold for it. In the model a
 * pointer is the number of a block, and 0 is NULL. */
#ifndef FERRY_TESTS_WORLD_H
#define FERRY_TESTS_WORLD_H

#include "model/item.h"
#include "support/batch.h"
#include "support/dice.h"
#include "support/ledger.h"

/* A word that the interface leaves open. It is not compared. */
#define UNKNOWN INT64_MIN
#define WORD sizeof(int64_t)

enum { ROOT = 1 };

typedef enum side { HOST, DEVICE } side;

typedef enum role {
    UNUSED,
    ITEM,
    VALUES, /* items may share one, each with its own count */
    VECTOR,
    INPUT_PORT,
    OUTPUT_PORT,
    SCRATCH_PORT
} role;

/* Whose device memory a block lies in. */
typedef enum owner {
    FERRY,
    FERRY_BEFORE, /* it left the copy at a pull, and stays readable until the next push */
    HEAP,
    KERNEL_MALLOC
} owner;

typedef struct block {
    role role;
    owner owner;
    size_t length;       /* in words, as it was created */
    int64_t *words[2];   /* for each side */
    uint64_t address[2]; /* 0 where it has no memory */
    size_t room[2];      /* the words that may be used there */
    bool dirty;          /* edited in the model, and not yet in memory */
    bool recycled;       /* its host memory is where the copy knows something else */

    /* As of the last transfer. */
    bool in_copy;
    uint64_t copy_address[2];
    size_t copy_span;
    size_t copy_used;
    int64_t agreed[MEMBERS]; /* an item as both sides last knew it */

    /* As of the last call of `reach`. */
    size_t span; /* 0 if it was not reached */
    size_t used;
    size_t parent;
    size_t parent_member;
} block;

typedef struct world {
    dice source;
    LIST_OF(block) blocks;
    LIST_OF(size_t) reached; /* each after its parent */
    LIST_OF(size_t) unused;
    size_t population; /* the number of blocks that edits aim for */
    batch work;
    ledger book;
    ferry_options options;
    ferry_copy *copy;
    bool reshaped;  /* a pointer, length or tag changed since the last full transfer */
    bool must_push; /* the host freed something that the copy knows */
} world;

#define FOR_EACH_BLOCK(b, w)                                                                       \
    for (block *b = (w)->blocks.at + ROOT; b < (w)->blocks.at + (w)->blocks.count; b++)

static inline block *block_named(const world *w, int64_t name) {
    return &w->blocks.at[name];
}

static inline bool is_pointer(const block *b, size_t index) {
    return b->role == ITEM && index >= LEFT;
}

static inline bool is_adoptable(const block *b) {
    return b->owner != FERRY;
}

static inline int64_t *host_words(const block *b) {
    return (int64_t *)(uintptr_t)b->address[HOST];
}

/* world.c */

/* All words are 0. It invalidates pointers to blocks. */
int64_t add_block(world *w, role kind, size_t length);
void give_host_memory(world *w, block *b);
void free_host_memory(block *b);
/* Forgets the blocks that are neither in the copy nor on the device, and frees them on the host. */
void forget_the_rest(world *w);
/* After a full transfer: the block is in the copy if it was reached. */
void record_transfer(block *b);
/* Walks one side of the model, from `start`. */
void reach(world *w, side where, size_t start);
/* Makes real memory follow the model's edits. */
void commit_edits(world *w, side where);
/* Compares all memory of both sides with the model. */
void check_world(world *w);
void check_download(world *w);

/* edits.c */

void make_root(world *w);
void edit_values(world *w, side where, size_t count);
void edit_shape(world *w, side where, size_t count);
void relink_on_device(world *w);
void relink_what_left(world *w);
void free_unreachable_on_host(world *w);
/* A kernel cuts all pointers into the owner's memory, which is then released. */
void abandon_device_memory(world *w, owner whose);
void release_device_memory(world *w, owner whose);
void cut_all_from_root(world *w);

/* push.c, pull.c and ranges.c. Those that give a bool do nothing, and give false, where the
 * interface's conditions for the call do not hold. */

void upload(world *w);
bool push(world *w, unsigned flags);
bool pull(world *w, unsigned flags);
bool move_range(world *w, side from);
void push_in_vain(world *w);
bool pull_in_vain(world *w);

#endif
