/* Types whose data chooses their statements, so that one description can express any structure. */
#ifndef FERRY_TESTS_SHAPES_H
#define FERRY_TESTS_SHAPES_H

#include "support/ledger.h"

typedef enum statement {
    EDGE_NONE,
    EDGE_BYTES,   /* count bytes */
    EDGE_WORDS,   /* count words */
    EDGE_WIDES,   /* count over-aligned elements */
    EDGE_VECTOR,  /* room for count words, extra of them in use */
    EDGE_PITCHED, /* count rows of extra words */
    EDGE_FROM,    /* count words, from index extra */
    EDGE_USER,    /* as many words as FERRY_USER() says */
    EDGE_STRING,
    EDGE_WORD_STRING,
    EDGE_UNTIL,       /* words up to a zero */
    EDGE_OBJECT,      /* a node */
    EDGE_OBJECTS,     /* count nodes */
    EDGE_INSIDE,      /* extra bytes into a node */
    EDGE_ALIGNED,     /* count aligned nodes */
    EDGE_TABLE,       /* count edges, as members that are FERRY_IN unless extra is 0 */
    EDGE_ROWS,        /* count pointers to row_length bytes */
    EDGE_PACKED_ROWS, /* the same, with the pointers at odd addresses */
    EDGE_REFERENCE,
    EDGE_OPTIONAL, /* a reference with FERRY_OR_NULL */
    EDGE_HOST_ONLY,
    EDGE_DEVICE_AS, /* the device gets extra */
    EDGE_KEEP,
    STATEMENT_COUNT
} statement;

typedef enum direction { BOTH_WAYS, INPUT, OUTPUT, SCRATCH, DIRECTION_COUNT } direction;

typedef struct wide {
    _Alignas(64) uint8_t bytes[64];
} wide;

typedef struct __attribute__((packed)) packed_row {
    uint8_t value;
    uint8_t *bytes;
} packed_row;

/* No type here has padding. Members named `value` mean nothing to a description. */
typedef struct edge {
    uint8_t statement;
    uint8_t direction;
    uint8_t tied; /* whether `cursor` is relative to `to` */
    uint8_t value;
    int32_t pitch;
    int64_t count;
    int64_t extra;
    union {
        uintptr_t bits;
        void *any;
        char *text;
        uint32_t *words;
        wide *wides;
        struct node *nodes;
        struct aligned_node *aligned;
        struct edge *edges;
        uint8_t **rows;
        packed_row *packed_rows;
    } to;
    uintptr_t cursor;
} edge;

typedef struct node {
    uint8_t tailed; /* whether it is the start of a tailed_node */
    uint8_t second_is_input;
    uint8_t value[6];
    edge edges[2];
} node;

typedef struct tailed_node {
    node base;
    int64_t count;
    edge tail[];
} tailed_node;

typedef struct aligned_node {
    _Alignas(64) edge only;
    uint8_t value[24];
} aligned_node;

/* What options.user points at. */
typedef struct shape_user {
    ledger book; /* first, for the hooks */
    int64_t length;
} shape_user;

enum { USER_LENGTH = 5 };

/* The number of directions that the statement accepts. */
static inline size_t direction_count(size_t kind) {
    if (kind == EDGE_NONE || kind >= EDGE_HOST_ONLY) {
        return 1;
    }
    return kind <= EDGE_PITCHED ? DIRECTION_COUNT : OUTPUT;
}

/* The size of what an edge counts. */
static inline size_t element_size(size_t kind) {
    switch (kind) {
    case EDGE_BYTES:
    case EDGE_STRING:
        return 1;
    case EDGE_WIDES:
    case EDGE_ALIGNED:
        return sizeof(wide);
    case EDGE_OBJECT:
    case EDGE_OBJECTS:
    case EDGE_INSIDE:
        return sizeof(node);
    case EDGE_TABLE:
        return sizeof(edge);
    case EDGE_ROWS:
        return sizeof(uint8_t *);
    case EDGE_PACKED_ROWS:
        return sizeof(packed_row);
    default:
        return sizeof(uint32_t);
    }
}

/* For these types it is the largest power of two that divides the size. */
static inline size_t element_alignment(size_t kind) {
    const size_t size = element_size(kind);
    return size & (~size + 1);
}

static inline uint64_t row_length(const edge *table, size_t row) {
    return (uint64_t)table->extra + row % 3;
}

#endif
