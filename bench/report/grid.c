#include "report/grid.h"

#include "base/support.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

grid *grid_new(const char *name, const char *title) {
    grid *table = memset(allocate(sizeof *table), 0, sizeof *table);
    table->name = name;
    table->title = title;
    table->rows = 1;
    return table;
}

void grid_next_row(grid *table) {
    table->rows++;
    table->next_column = 0;
}

void grid_add(grid *table, const char *format, ...) {
    if (table->rows > GRID_ROWS || table->next_column == GRID_COLUMNS) {
        fail("the table '%s' is too large", table->name);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(table->cells[table->rows - 1][table->next_column++], GRID_CELL, format, arguments);
    va_end(arguments);
    if (table->rows == 1) {
        table->columns = table->next_column;
    }
}

void grid_add_number(grid *table, double value, const char *unit) {
    if (isnan(value)) {
        grid_add(table, "-");
    } else if (value >= 100) {
        grid_add(table, "%.0f%s", value, unit);
    } else {
        grid_add(table, "%.3g%s", value, unit);
    }
}

static int column_width(const grid *table, size_t column) {
    size_t width = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const size_t length = strlen(table->cells[row][column]);
        width = length > width ? length : width;
    }
    return (int)width;
}

static void print_aligned(const grid *table) {
    printf("\n%s\n", table->title);
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t column = 0; column < table->columns; column++) {
            const int width = column + 1 < table->columns ? column_width(table, column) : 0;
            printf("  %-*s", width, table->cells[row][column]);
        }
        putchar('\n');
    }
}

static void write_cells(const grid *table, FILE *tsv) {
    for (size_t row = 1; row < table->rows; row++) {
        for (size_t column = 0; column < table->columns; column++) {
            fprintf(tsv, "%s\t%s\t%s\t%s\n", table->name, table->cells[row][0],
                    table->cells[0][column], table->cells[row][column]);
        }
    }
}

void grid_finish(grid *table, FILE *tsv) {
    if (table->rows > 1) {
        print_aligned(table);
    }
    if (tsv) {
        write_cells(table, tsv);
    }
    free(table);
}
