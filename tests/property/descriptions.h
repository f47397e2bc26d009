/* The descriptions of shapes.h: every statement, with every flag that it takes. */
#ifndef FERRY_TESTS_DESCRIPTIONS_H
#define FERRY_TESTS_DESCRIPTIONS_H

#include "property/shapes.h"

/* Flags are constants, so each needs a statement of its own. */
#define IN_IF(condition, STATEMENT, ...)                                                           \
    if (condition) {                                                                               \
        STATEMENT(__VA_ARGS__, FERRY_IN);                                                          \
    } else {                                                                                       \
        STATEMENT(__VA_ARGS__);                                                                    \
    }

#define MAYBE_IN(...) IN_IF(self->direction == INPUT, __VA_ARGS__)

#define ANY_DIRECTION(STATEMENT, ...)                                                              \
    if (self->direction == OUTPUT) {                                                               \
        STATEMENT(__VA_ARGS__, FERRY_OUT);                                                         \
    } else if (self->direction == SCRATCH) {                                                       \
        STATEMENT(__VA_ARGS__, FERRY_SCRATCH);                                                     \
    } else {                                                                                       \
        MAYBE_IN(STATEMENT, __VA_ARGS__)                                                           \
    }

#define TIE_CURSOR                                                                                 \
    if (self->tied) {                                                                              \
        FERRY_RELATIVE(self->cursor, self->to.any);                                                \
    }

typedef edge array_edge, sequence_edge, object_edge, table_edge, marker_edge;

FERRY_DECLARE(edge);
FERRY_DECLARE(node);

FERRY_DESCRIBE(aligned_node, self) {
    FERRY_MEMBER(edge, self->only);
}

FERRY_DESCRIBE(tailed_node, self) {
    FERRY_MEMBER(node, self->base);
    FERRY_TAIL(self->tail, self->count);
    FERRY_FOR (i, self->count) {
        FERRY_MEMBER(edge, self->tail[i]);
    }
}

FERRY_DESCRIBE(node, self) {
    FERRY_MEMBER(edge, self->edges[0]);
    IN_IF(self->second_is_input, FERRY_MEMBER, edge, self->edges[1])
    if (self->tailed) {
        FERRY_MEMBER(tailed_node, *(const tailed_node *)self);
    }
}

FERRY_DESCRIBE(array_edge, self) {
    if (self->statement == EDGE_BYTES) {
        ANY_DIRECTION(FERRY_BYTES, self->to.any, self->count)
    } else if (self->statement == EDGE_WORDS) {
        ANY_DIRECTION(FERRY_ARRAY, self->to.words, self->count)
    } else if (self->statement == EDGE_WIDES) {
        ANY_DIRECTION(FERRY_ARRAY, self->to.wides, self->count)
    } else if (self->statement == EDGE_VECTOR) {
        ANY_DIRECTION(FERRY_VECTOR, self->to.words, self->extra, self->count)
    } else {
        ANY_DIRECTION(FERRY_PITCHED, self->to.words, self->count, self->extra, self->pitch)
    }
    TIE_CURSOR
}

FERRY_DESCRIBE(sequence_edge, self) {
    if (self->statement == EDGE_FROM) {
        MAYBE_IN(FERRY_ARRAY_FROM, self->to.words, self->extra, self->count)
    } else if (self->statement == EDGE_USER) {
        MAYBE_IN(FERRY_ARRAY, self->to.words, ((const shape_user *)FERRY_USER())->length)
    } else if (self->statement == EDGE_STRING) {
        MAYBE_IN(FERRY_STRING, self->to.text)
    } else if (self->statement == EDGE_WORD_STRING) {
        MAYBE_IN(FERRY_STRING, self->to.words)
    } else {
        MAYBE_IN(FERRY_ARRAY_UNTIL, self->to.words, i, self->to.words[i] == 0)
    }
    TIE_CURSOR
}

FERRY_DESCRIBE(object_edge, self) {
    if (self->statement == EDGE_OBJECT) {
        MAYBE_IN(FERRY_OBJECT, node, self->to.nodes)
    } else if (self->statement == EDGE_OBJECTS) {
        MAYBE_IN(FERRY_OBJECTS, node, self->to.nodes, self->count)
    } else if (self->statement == EDGE_INSIDE) {
        MAYBE_IN(FERRY_INSIDE, node, self->to.bits, self->extra)
    } else {
        MAYBE_IN(FERRY_OBJECTS, aligned_node, self->to.aligned, self->count)
    }
}

FERRY_DESCRIBE(table_edge, self) {
    const int64_t count = self->to.any == NULL ? 0 : self->count;
    if (self->statement == EDGE_TABLE) {
        MAYBE_IN(FERRY_ARRAY, self->to.edges, self->count)
        FERRY_FOR (i, count) {
            IN_IF(self->extra != 0, FERRY_MEMBER, edge, self->to.edges[i])
        }
    } else if (self->statement == EDGE_ROWS) {
        MAYBE_IN(FERRY_ARRAY, self->to.rows, self->count)
        FERRY_FOR (i, count) {
            FERRY_ARRAY(self->to.rows[i], row_length(self, i));
        }
    } else {
        MAYBE_IN(FERRY_ARRAY, self->to.packed_rows, self->count)
        FERRY_FOR (i, count) {
            FERRY_ARRAY(self->to.packed_rows[i].bytes, row_length(self, i));
        }
    }
}

FERRY_DESCRIBE(marker_edge, self) {
    if (self->statement == EDGE_REFERENCE) {
        MAYBE_IN(FERRY_REFERENCE, self->to.any)
    } else if (self->statement == EDGE_OPTIONAL && self->direction == INPUT) {
        FERRY_REFERENCE(self->to.any, FERRY_OR_NULL | FERRY_IN);
    } else if (self->statement == EDGE_OPTIONAL) {
        FERRY_REFERENCE(self->to.any, FERRY_OR_NULL);
    } else if (self->statement == EDGE_HOST_ONLY) {
        FERRY_HOST_ONLY(self->to);
    } else if (self->statement == EDGE_DEVICE_AS) {
        FERRY_DEVICE_AS(self->to.bits, (uintptr_t)self->extra);
    } else {
        FERRY_KEEP(self->to.any);
    }
}

FERRY_DESCRIBE(edge, self) {
    if (self->statement >= STATEMENT_COUNT) {
        FERRY_FAIL("unknown statement");
    } else if (self->statement >= EDGE_REFERENCE) {
        FERRY_MEMBER(marker_edge, *self);
    } else if (self->statement >= EDGE_TABLE) {
        FERRY_MEMBER(table_edge, *self);
    } else if (self->statement >= EDGE_OBJECT) {
        FERRY_MEMBER(object_edge, *self);
    } else if (self->statement >= EDGE_FROM) {
        FERRY_MEMBER(sequence_edge, *self);
    } else if (self->statement >= EDGE_BYTES) {
        FERRY_MEMBER(array_edge, *self);
    }
}

#endif
