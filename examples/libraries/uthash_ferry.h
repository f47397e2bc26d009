/* Descriptions of uthash's tables, written for uthash 2.3. The item's type is yours:
 *
 *     typedef struct Word { char text[16]; int count; UT_hash_handle hh; } Word;
 *     FERRY_DESCRIBE(Word, self) { UTHASH_FERRY_HANDLE(Word, self, hh); }
 *
 *     typedef struct { Word *head; } Words;
 *     FERRY_DESCRIBE(Words, self) { FERRY_OBJECT(Word, self->head); }
 *
 * Upload the struct around the head, because deleting the first item moves the head. Keys that are
 * addresses (HASH_ADD_PTR) cannot be found on the device: their hashes are those of the host's. */
#ifndef UTHASH_FERRY_H
#define UTHASH_FERRY_H

#include <ferry/ferry.h>
#include <uthash.h>

/* The table does not know the type of its items, so it refers to handles that the items bring. */
FERRY_DESCRIBE(UT_hash_bucket, self) {
    FERRY_REFERENCE(self->hh_head);
}

FERRY_DESCRIBE(UT_hash_table, self) {
    FERRY_OBJECTS(UT_hash_bucket, self->buckets, self->num_buckets);
    FERRY_REFERENCE(self->tail);
#ifdef HASH_BLOOM
    FERRY_ARRAY(self->bloom_bv, HASH_BLOOM_BYTELEN);
#endif
}

/* Describes one handle of an Item that is in a table. A key that is a member of the item overlaps
 * it, and so stays a member; any other key is brought along. */
#define UTHASH_FERRY_HANDLE(Item, self, handle)                                                    \
    do {                                                                                           \
        FERRY_OBJECT(UT_hash_table, self->handle.tbl);                                             \
        FERRY_OBJECT(Item, self->handle.prev);                                                     \
        FERRY_OBJECT(Item, self->handle.next);                                                     \
        FERRY_INSIDE(Item, self->handle.hh_prev, offsetof(Item, handle));                          \
        FERRY_INSIDE(Item, self->handle.hh_next, offsetof(Item, handle));                          \
        FERRY_BYTES(self->handle.key, self->handle.keylen);                                        \
    } while (0)

#endif
