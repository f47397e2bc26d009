/* A growing array for test fixtures. A zeroed one is empty; free its `at`. */
#ifndef FERRY_TESTS_LIST_H
#define FERRY_TESTS_LIST_H

#include "support/check.h"

#define LIST_OF(Type)                                                                              \
    struct {                                                                                       \
        Type *at; /* NOLINT(bugprone-macro-parentheses): a type */                                 \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

static inline void *list_grown(void *at, size_t *capacity, size_t needed, size_t element_size) {
    if (needed <= *capacity) {
        return at;
    }
    *capacity = 2 * needed + 14;
    void *grown = realloc(at, *capacity * element_size);
    CHECK(grown != NULL);
    return grown;
}

#define LIST_RESERVE(list, needed)                                                                 \
    ((list).at = list_grown((list).at, &(list).capacity, needed, sizeof *(list).at))

#define LIST_ADD(list, ...)                                                                        \
    (LIST_RESERVE(list, (list).count + 1), (list).at[(list).count++] = (__VA_ARGS__))

/* An empty list has no array, which qsort does not accept. */
#define LIST_SORT(list, compare)                                                                   \
    ((list).count > 0 ? qsort((list).at, (list).count, sizeof *(list).at, compare) : (void)0)

/* For structs whose first member is a uint64_t. */
static inline int by_first_member(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* In such a sorted array, the last element whose first member is at most `key`, or NULL. */
static inline void *last_at_most(void *at, size_t count, size_t element_size, uint64_t key) {
    char *found = NULL;
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        void *element = (char *)at + middle * element_size;
        if (*(const uint64_t *)element <= key) {
            found = element;
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return found;
}

#define LIST_FLOOR(list, key) last_at_most((list).at, (list).count, sizeof *(list).at, key)

#endif
