/* bulk, rows and jagged: one type, with few long rows or many short ones. */
#include "base/support.h"
#include "workloads/arrays.h"
#include "workloads/workload.h"

float *build_floats(size_t count, row_allocator *allocate_row) {
    float *values = allocate_row(count * sizeof *values);
    const size_t first = random_between(0, 65535);
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)(int)((first + i + (i >> 16)) & 65535);
    }
    return values;
}

Table *build_table(size_t count, size_t shortest, size_t longest, row_allocator *allocate_row) {
    Table *table = allocate(sizeof *table);
    table->count = count;
    table->lengths = allocate(count * sizeof *table->lengths);
    table->rows = allocate(count * sizeof *table->rows);
    for (size_t i = 0; i < count; i++) {
        table->lengths[i] = (uint32_t)random_between(shortest, longest);
        table->rows[i] = build_floats(table->lengths[i], allocate_row);
    }
    return table;
}

Table *build_bulk_with(double scale, row_allocator *allocate_row) {
    const size_t length = scaled(64 * MIB / sizeof(float), scale);
    return build_table(16, length, length, allocate_row);
}

static void *build_bulk(double scale) {
    return build_bulk_with(scale, allocate);
}

static void *build_rows(double scale) {
    return build_table(scaled(1U << 16, scale), 512, 1536, allocate);
}

static void *build_jagged(double scale) {
    return build_table(scaled(1U << 20, scale), 1, 127, allocate);
}

static const ferry_type *table_type(void) {
    return FERRY_TYPE(Table);
}

static void list_table(void *root, inventory *found) {
    Table *table = root;
    note_block(found, table, sizeof *table);
    NOTE_ARRAY(found, table->lengths, table->count);
    NOTE_ARRAY(found, table->rows, table->count);
    for (size_t i = 0; i < table->count; i++) {
        NOTE_ARRAY(found, table->rows[i], table->lengths[i]);
    }
}

static void flatten_table(const void *root, arena *flat) {
    const Table table = *(const Table *)root;
    Table *copy = ARENA_NEW(flat, Table, 1);
    float **rows = ARENA_NEW(flat, float *, table.count);
    copy->count = table.count;
    copy->rows = arena_on_device(flat, rows);
    copy->lengths = ARENA_PUT(flat, table.lengths, table.count);
    for (size_t i = 0; i < table.count; i++) {
        rows[i] = ARENA_PUT(flat, table.rows[i], table.lengths[i]);
    }
}

#define TABLE_WORKLOAD(label, text, builder)                                                       \
    {                                                                                              \
        .name = (label), .shape = (text), .build = (builder), .type = table_type,                  \
        .list = list_table, .flatten = flatten_table, .visit = VISIT_TABLE                         \
    }

const workload bulk_workload = TABLE_WORKLOAD("bulk", "16 arrays of 64 MiB", build_bulk);
const workload rows_workload =
    TABLE_WORKLOAD("rows", "2^16 rows of 512 to 1536 floats", build_rows);
const workload jagged_workload =
    TABLE_WORKLOAD("jagged", "2^20 rows of 1 to 127 floats", build_jagged);
