/* 2^20 rows of 1 to 127 floats. */
#include "workload.h"

#include <string.h>

typedef struct Jagged {
    size_t count;
    size_t total; /* of the lengths */
    int *lengths;
    float **rows;
} Jagged;

FERRY_DESCRIBE(Jagged, self) {
    FERRY_ARRAY(self->lengths, self->count);
    FERRY_ARRAY(self->rows, self->count);
    FERRY_FOR (i, self->count) {
        FERRY_ARRAY(self->rows[i], self->lengths[i]);
    }
}

static const ferry_type *type(void) {
    return FERRY_TYPE(Jagged);
}

static size_t row_size(const Jagged *table, size_t row) {
    return (size_t)table->lengths[row] * sizeof(float);
}

static void *build(unsigned shrink, size_t *payload) {
    const size_t count = (size_t)1 << (20 - shrink);
    uint64_t random = 1;
    Jagged *table = allocate(sizeof *table);
    *table = (Jagged){count, 0, allocate(count * sizeof(int)), allocate(count * sizeof(float *))};
    for (size_t i = 0; i < count; i++) {
        const size_t length = 1 + random_below(&random, 127);
        table->lengths[i] = (int)length;
        table->total += length;
        table->rows[i] = allocate(row_size(table, i));
        for (size_t k = 0; k < length; k++) {
            table->rows[i][k] = (float)(i + k);
        }
    }
    *payload =
        sizeof *table + count * (sizeof(int) + sizeof(float *)) + table->total * sizeof(float);
    return table;
}

static uint64_t digest(const void *structure) {
    const Jagged *table = structure;
    uint64_t sum = 0;
    for (size_t i = 0; i < table->count; i++) {
        for (int k = 0; k < table->lengths[i]; k++) {
            sum = mix(sum, (uint64_t)table->rows[i][k]);
        }
    }
    return sum;
}

static void destroy(void *structure) {
    Jagged *table = structure;
    for (size_t i = 0; i < table->count; i++) {
        free(table->rows[i]);
    }
    free(table->rows);
    free(table->lengths);
    free(table);
}

/* Everything but the rows themselves. */
static Jagged *broadcast_frame(Jagged *original) {
    Jagged *table = broadcast_block(original, sizeof *table);
    if (original == NULL) {
        table->lengths = allocate(table->count * sizeof(int));
        table->rows = allocate(table->count * sizeof(float *));
    }
    broadcast_bytes(table->lengths, table->count * sizeof(int));
    return table;
}

static void *each_object(void *original) {
    Jagged *table = broadcast_frame(original);
    for (size_t i = 0; i < table->count; i++) {
        table->rows[i] = broadcast_block(original ? table->rows[i] : NULL, row_size(table, i));
    }
    return table;
}

static void *by_hand(void *original) {
    Jagged *table = broadcast_frame(original);
    float *flat = allocate(table->total * sizeof(float));
    float *next = flat;
    for (size_t i = 0; original != NULL && i < table->count; i++) {
        memcpy(next, table->rows[i], row_size(table, i));
        next += table->lengths[i];
    }
    broadcast_bytes(flat, table->total * sizeof(float));
    for (size_t i = 0; original == NULL && i < table->count; i++) {
        table->rows[i] = memcpy(allocate(row_size(table, i)), next, row_size(table, i));
        next += table->lengths[i];
    }
    free(flat);
    return table;
}

const workload jagged_workload = {"jagged", type, build, digest, destroy, each_object, by_hand};
