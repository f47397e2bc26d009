/* The types and the plumbing that several topics share. */
#ifndef FERRY_TESTS_UNIT_FIXTURES_H
#define FERRY_TESTS_UNIT_FIXTURES_H

#include "peek.h"
#include "process.h"

#include <stdbool.h>
#include <sys/mman.h>

typedef struct Span {
    int64_t count;
    int *values;
} Span;

FERRY_DESCRIBE(Span, self) {
    FERRY_ARRAY(self->values, self->count);
}

typedef struct Pair {
    Span first;
    Span second;
} Pair;

FERRY_DESCRIBE(Pair, self) {
    FERRY_MEMBER(Span, self->first);
    FERRY_MEMBER(Span, self->second);
}

typedef struct Table {
    int64_t count;
    Span *rows;
} Table;

FERRY_DESCRIBE(Table, self) {
    FERRY_OBJECTS(Span, self->rows, self->count);
}

typedef struct Node {
    struct Node *next;
    int64_t key;
} Node;

FERRY_DESCRIBE(Node, self) {
    FERRY_OBJECT(Node, self->next);
}

typedef struct List {
    Node *head;
} List;

FERRY_DESCRIBE(List, self) {
    FERRY_OBJECT(Node, self->head);
}

typedef struct Label {
    const char *text;
} Label;

FERRY_DESCRIBE(Label, self) {
    FERRY_STRING(self->text);
}

/* An address that is never mapped. */
static inline void *wild_pointer(void) {
    return (void *)(uintptr_t)0x5a5a5a5a5a5a5a50;
}

static inline ferry_copy *uploaded(const ferry_type *type, const void *host,
                                   const ferry_options *options) {
    ferry_copy *copy = NULL;
    CHECK_OK(ferry_upload(&copy, type, host, 1, options));
    return copy;
}

/* Uploads one object, expects a refusal that leaves no copy, and gives its status. */
static inline ferry_status refusal(const ferry_type *type, const void *host,
                                   const ferry_options *options) {
    ferry_copy *copy = wild_pointer();
    const ferry_status status = ferry_upload(&copy, type, host, 1, options);
    CHECK(status != FERRY_OK && copy == NULL);
    return status;
}

#define UPLOADED(Type, host) uploaded(FERRY_TYPE(Type), host, NULL)
#define REFUSAL(Type, host) refusal(FERRY_TYPE(Type), host, NULL)

/* The caller destroys the context of the result. */
static inline ferry_options on_new_context(ferry_context_options settings) {
    ferry_options options = FERRY_OPTIONS_INIT;
    settings.struct_size = sizeof settings;
    settings.backend = "sim";
    CHECK_OK(ferry_context_create(&options.context, &settings));
    return options;
}

/* Row i is a block of its own, with `width` values that start at i. */
static inline Table make_table(int count, int width) {
    const Table table = {count, NEW(Span, (size_t)count)};
    for (int i = 0; i < count; i++) {
        table.rows[i] = (Span){width, NEW(int, (size_t)width)};
        for (int k = 0; k < width; k++) {
            table.rows[i].values[k] = i + k;
        }
    }
    return table;
}

static inline void free_table(Table table) {
    for (int64_t i = 0; i < table.count; i++) {
        free(table.rows[i].values);
    }
    free(table.rows);
}

/* A list in one block, whose keys count from 0. */
static inline Node *make_chain(size_t count) {
    Node *nodes = NEW(Node, count);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = (Node){i + 1 < count ? &nodes[i + 1] : NULL, (int64_t)i};
    }
    return nodes;
}

static inline size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static inline void protect_page(void *page, int protection) {
    CHECK(mprotect(page, page_size(), protection) == 0);
}

/* A page of zeros between two that fault. It lasts as long as the process. */
static inline void *guarded_page(void) {
    char *pages = mmap(NULL, 3 * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    protect_page(pages + page_size(), PROT_READ | PROT_WRITE);
    return pages + page_size();
}

#endif
