#include "base/memory.h"

#include "base/report.h"

#include <stdlib.h>
#include <string.h>

typedef union Block {
    union Block *previous;
    max_align_t alignment;
} Block;

typedef struct TableEntry {
    const char *key;
    const void *value;
} TableEntry;

/* The chain keeps every block reachable, so that leak checkers report real leaks only. */
static Block *volatile last_block;

void *allocate(size_t size) {
    Block *block = calloc(1, sizeof(Block) + size);
    if (block == NULL) {
        fail("out of memory");
    }
    block->previous = last_block;
    last_block = block;
    return block + 1;
}

void list_add(List *list, const void *item) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 4;
        void **items = allocate(list->capacity * sizeof *items);
        if (list->count > 0) {
            memcpy(items, list->items, list->count * sizeof *items);
        }
        list->items = items;
    }
    list->items[list->count++] = (void *)item;
}

void list_add_all(List *list, const List *more) {
    for (size_t i = 0; i < more->count; i++) {
        list_add(list, more->items[i]);
    }
}

static TableEntry *entry_for(const Table *table, const char *key) {
    size_t hash = 0;
    for (const char *c = key; *c != '\0'; c++) {
        hash = (hash ^ (unsigned char)*c) * 16777619U;
    }
    for (;; hash++) {
        TableEntry *entry = &table->entries[hash % table->capacity];
        if (entry->key == NULL || strcmp(entry->key, key) == 0) {
            return entry;
        }
    }
}

void *table_get(const Table *table, const char *key) {
    return table->count == 0 ? NULL : (void *)entry_for(table, key)->value;
}

static void table_grow(Table *table) {
    const Table old = *table;
    table->capacity = 2 * old.capacity + 15;
    table->entries = allocate(table->capacity * sizeof(TableEntry));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].key != NULL) {
            *entry_for(table, old.entries[i].key) = old.entries[i];
        }
    }
}

void table_add(Table *table, const char *key, const void *value) {
    if (2 * table->count >= table->capacity) {
        table_grow(table);
    }
    TableEntry *entry = entry_for(table, key);
    if (entry->key == NULL) {
        *entry = (TableEntry){key, value};
        table->count++;
    }
}
