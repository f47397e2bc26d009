/* A table of rows of different lengths, for tests of what happens around a transfer. */
#ifndef FERRY_TESTS_ROW_TABLE_H
#define FERRY_TESTS_ROW_TABLE_H

#include "support/check.h"

typedef struct RowTable {
    int count;
    int *lengths;
    int **rows;
} RowTable;

FERRY_DESCRIBE(RowTable, self) {
    FERRY_ARRAY(self->lengths, self->count);
    FERRY_ARRAY(self->rows, self->count);
    FERRY_FOR (i, self->count) {
        FERRY_ARRAY(self->rows[i], self->lengths[i]);
    }
}

static inline int *row_create(int row, int length) {
    int *values = NEW(int, (size_t)length);
    for (int k = 0; k < length; k++) {
        values[k] = row * 7 + k;
    }
    return values;
}

static inline RowTable row_table_create(int count, int shortest) {
    const RowTable table = {count, NEW(int, (size_t)count), NEW(int *, (size_t)count)};
    for (int i = 0; i < count; i++) {
        table.lengths[i] = shortest + i % 5;
        table.rows[i] = row_create(i, table.lengths[i]);
    }
    return table;
}

/* Whether each value is what row_create gave it, plus `added`. */
static inline int row_table_holds(const RowTable *table, int added) {
    int wrong = 0;
    for (int i = 0; i < table->count; i++) {
        for (int k = 0; k < table->lengths[i]; k++) {
            wrong |= table->rows[i][k] != i * 7 + k + added;
        }
    }
    return table->count > 0 && !wrong;
}

static inline void row_table_add(const RowTable *table, int added) {
    for (int i = 0; i < table->count; i++) {
        for (int k = 0; k < table->lengths[i]; k++) {
            table->rows[i][k] += added;
        }
    }
}

static inline void row_table_destroy(const RowTable *table) {
    for (int i = 0; i < table->count; i++) {
        free(table->rows[i]);
    }
    free(table->rows);
    free(table->lengths);
}

#endif
