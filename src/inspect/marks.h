/* Sets of numbers that lie close together, at a bit each. Zero is empty. */
#ifndef FERRY_INSPECT_MARKS_H
#define FERRY_INSPECT_MARKS_H

#include "base/arena.h"
#include "base/table.h"

typedef struct ferry_marks {
    ferry_table bitmaps;
    ferry_arena arena;
} ferry_marks;

/* Each value of `set` names a set of its own. */
bool ferry_marks_have(const ferry_marks *marks, const void *set, uint64_t number);

/* False, with the message set, if there is no memory. */
bool ferry_marks_add(ferry_marks *marks, const void *set, uint64_t number);

void ferry_marks_free(ferry_marks *marks);

#endif
