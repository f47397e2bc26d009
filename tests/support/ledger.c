#include "support/ledger.h"

#include "support/poison.h"

void *allocate_apart(size_t size, size_t alignment) {
    void *block = NULL;
    CHECK(size > 0 && alignment > 0 && (alignment & (alignment - 1)) == 0);
    CHECK(posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, size + 1) ==
          0);
    ASAN_POISON_MEMORY_REGION((char *)block + size, 1);
    return block;
}

static void *allocate(size_t size, size_t alignment, void *user) {
    ledger *book = user;
    void *block = allocate_apart(size, alignment);
    LIST_ADD(book->entries, (ledger_entry){(uintptr_t)block, size, true});
    book->sorted = false;
    book->open_count++;
    return block;
}

static void release(void *block, void *user) {
    (void)ledger_claim(user, block);
    free(block);
}

void ledger_attach(ledger *book, ferry_options *options) {
    options->user = book;
    options->allocate = allocate;
    options->release = release;
}

/* Closed entries go first, because their addresses may be in use again. */
static void sort_open_entries(ledger *book) {
    size_t kept = 0;
    for (size_t i = 0; i < book->entries.count; i++) {
        if (book->entries.at[i].open) {
            book->entries.at[kept++] = book->entries.at[i];
        }
    }
    book->entries.count = kept;
    LIST_SORT(book->entries, by_first_member);
    book->sorted = true;
}

ledger_entry *ledger_find(ledger *book, uint64_t address) {
    if (!book->sorted) {
        sort_open_entries(book);
    }
    ledger_entry *entry = LIST_FLOOR(book->entries, address);
    return entry != NULL && entry->open && address - entry->start < entry->size ? entry : NULL;
}

size_t ledger_claim(ledger *book, const void *block) {
    ledger_entry *entry = ledger_find(book, (uintptr_t)block);
    CHECK(entry != NULL && entry->start == (uintptr_t)block);
    entry->open = false;
    book->open_count--;
    return entry->size;
}

size_t ledger_close(ledger *book) {
    const size_t open_count = book->open_count;
    for (size_t i = 0; i < book->entries.count; i++) {
        if (book->entries.at[i].open) {
            free((void *)(uintptr_t)book->entries.at[i].start);
        }
    }
    free(book->entries.at);
    *book = (ledger){0};
    return open_count;
}
