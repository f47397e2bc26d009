/* Where the fuzzer's structures live: a few arrays, each right before a protected page. Pointers
 * and counts may be wrong in any way that ferry promises to report. They never lead into other
 * live memory, or to an object of another type, which nobody could tell from good ones. */
#ifndef FERRY_TESTS_FIELD_H
#define FERRY_TESTS_FIELD_H

#include "property/shapes.h"
#include "support/dice.h"

enum { NODE_COUNT = 20, TABLE_COUNT = 300, TAIL_COUNT = 3 };
enum { EDGE_COUNT = 2 * NODE_COUNT + 2 + TAIL_COUNT + TABLE_COUNT };

typedef enum region { NODES, TAILED, TABLE, ROWS, DATA, TEXT, REGION_COUNT } region;

typedef struct field {
    uint8_t *start[REGION_COUNT]; /* TEXT is read-only */
    uint8_t *saved[REGION_COUNT];
    edge *edges[EDGE_COUNT]; /* the first two are the root's */
} field;

/* In order of severity. */
typedef enum verdict { LEGAL, DOUBTFUL, WRONG } verdict;

typedef struct judgement {
    verdict outcome;
    bool has_outputs;
    bool reached[EDGE_COUNT];
} judgement;

size_t region_size(region which);

/* The field lasts as long as the process. */
void field_create(field *ground);
void field_clear(const field *ground, dice *source);
void field_edit(const field *ground, dice *source);

void field_save(const field *ground);
void field_restore(const field *ground);
bool field_is_as_saved(const field *ground);

/* Low numbers, which are the most likely to be reached, are preferred. */
size_t pick_edge(dice *source);
int64_t pick_wrong_count(dice *source);
edge make_edge(const field *ground, size_t number, dice *source);

/* Whether an upload of the first node has to succeed, or has to fail. */
judgement judge(const field *ground);

#endif
