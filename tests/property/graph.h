/* Random structures of the types in shapes.h, laid out in one mapping. */
#ifndef FERRY_TESTS_GRAPH_H
#define FERRY_TESTS_GRAPH_H

#include "property/shapes.h"
#include "support/dice.h"

typedef struct recipe {
    size_t roots;       /* nodes in the root array */
    size_t pieces;      /* the most objects and arrays to add at random */
    size_t bytes;       /* room for them */
    size_t group;       /* the most nodes, edges or rows in one array */
    size_t array_bytes; /* the longest plain array */
    size_t depth;       /* percent: how often to go on from the newest edge, which makes chains */
    /* If `fan` is not 0, the structure is instead one statement over that many plain elements. */
    size_t fan;
    statement fan_statement; /* EDGE_OBJECTS, EDGE_TABLE or EDGE_ROWS */
    size_t leaf_bytes;       /* of the array under each element */
} recipe;

typedef struct graph {
    uint8_t *bytes;
    size_t size;
    size_t read_only_size; /* the bytes at the start that stand for static const data */
    size_t annex_size;     /* enough for all arrays that have no host memory */
    size_t root;           /* as an offset */
    size_t root_count;
    void *mapping;
    size_t mapping_size;
} graph;

/* References are left NULL: only a walk can tell which targets are legal. */
graph graph_build(const recipe *wanted, dice *source);
void graph_free(const graph *built);

#endif
