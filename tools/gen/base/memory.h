/* Memory that lasts until the program ends, and the lists and tables that are built from it. */
#ifndef FERRY_GEN_MEMORY_H
#define FERRY_GEN_MEMORY_H

#include <stddef.h>

/* Zeroed. Ends the program if there is no memory. */
void *allocate(size_t size);

#define NEW(Type) ((Type *)allocate(sizeof(Type)))

/* All zero is an empty list. */
typedef struct List {
    void **items;
    size_t count;
    size_t capacity;
} List;

void list_add(List *list, const void *item);
void list_add_all(List *list, const List *more);

/* Maps strings, which it does not copy, to values. All zero is an empty table. */
typedef struct Table {
    struct TableEntry *entries;
    size_t count;
    size_t capacity;
} Table;

/* NULL if the key is absent. */
void *table_get(const Table *table, const char *key);

/* The first value of a key stays. */
void table_add(Table *table, const char *key, const void *value);

#endif
