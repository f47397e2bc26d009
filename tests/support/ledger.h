/* Allocation hooks that keep account of what ferry allocates for the user. */
#ifndef FERRY_TESTS_LEDGER_H
#define FERRY_TESTS_LEDGER_H

#include "support/list.h"

#include <stdbool.h>

typedef struct ledger_entry {
    uint64_t start;
    size_t size;
    bool open; /* neither released nor claimed */
} ledger_entry;

/* A zeroed one is empty. */
typedef struct ledger {
    LIST_OF(ledger_entry) entries;
    bool sorted;
    size_t open_count;
} ledger;

/* A block for free that touches no other, whichever allocator the program runs on. */
void *allocate_apart(size_t size, size_t alignment);

/* Sets the hooks, and `user`. */
void ledger_attach(ledger *book, ferry_options *options);

/* The open block that holds the address, or NULL. */
ledger_entry *ledger_find(ledger *book, uint64_t address);

/* Takes over the open block that starts there, to be freed with free. Gives its size. */
size_t ledger_claim(ledger *book, const void *block);

/* Frees the open blocks and empties the ledger. Gives their number. */
size_t ledger_close(ledger *book);

#endif
