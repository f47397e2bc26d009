/* FERRY_PITCHED. */
#include "fixtures.h"

typedef struct Matrix {
    int rows;
    int columns;
    int pitch;
    int *cells;
    int *alias;
} Matrix;

typedef Matrix OutputMatrix;
typedef Matrix ScratchMatrix;

FERRY_DESCRIBE(Matrix, self) {
    FERRY_PITCHED(self->cells, self->rows, self->columns, self->pitch);
    FERRY_ARRAY(self->alias, 1);
}

FERRY_DESCRIBE(OutputMatrix, self) {
    FERRY_PITCHED(self->cells, self->rows, self->columns, self->pitch, FERRY_OUT);
}

FERRY_DESCRIBE(ScratchMatrix, self) {
    FERRY_PITCHED(self->cells, self->rows, self->columns, self->pitch, FERRY_SCRATCH);
}

static int *device_row(const ferry_copy *copy, const Matrix *matrix, ptrdiff_t row) {
    return GET(copy, matrix->cells) + row * (GET(copy, matrix->pitch) / (int)sizeof(int));
}

static int host_cell(const Matrix *matrix, int row, int column) {
    const int stride = matrix->pitch == 0 ? matrix->columns : matrix->pitch / (int)sizeof(int);
    return matrix->cells[row * stride + column];
}

typedef Matrix ArrayOrMatrix;

FERRY_DESCRIBE(ArrayOrMatrix, self) {
    if (self->pitch == 0) {
        FERRY_ARRAY(self->cells, 8);
    } else {
        FERRY_PITCHED(self->cells, self->rows, self->columns, self->pitch);
    }
}

static void a_kernel_may_take_an_array_for_a_matrix(void) {
    int *cells = NEW(int, 8);
    ArrayOrMatrix matrix = {2, 3, 0, cells, NULL};
    ferry_copy *copy = UPLOADED(ArrayOrMatrix, &matrix);
    SET(copy, matrix.pitch, 16);
    SET(copy, cells[5], 55);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(matrix.cells == cells && matrix.pitch == 16 && host_cell(&matrix, 1, 1) == 55);
    CHECK_OK(ferry_push(copy, 0));
    CHECK(GET(copy, matrix.pitch) == 128 && PEEK(device_row(copy, &matrix, 1)[1]) == 55);
    ferry_free(copy);
    free(cells);
}

static void dense_rows_start_on_128_bytes_on_the_device(void) {
    int cells[6] = {1, 2, 3, 4, 5, 6};
    Matrix matrix = {2, 3, 0, cells, NULL};
    ferry_copy *copy = UPLOADED(Matrix, &matrix);
    CHECK((uintptr_t)device_row(copy, &matrix, 0) % 128 == 0 && GET(copy, matrix.pitch) == 128);
    CHECK(PEEK(device_row(copy, &matrix, 1)[2]) == 6);
    CHECK(FERRY_DEVICE(copy, &cells[4]) == device_row(copy, &matrix, 1) + 1);
    CHECK(FERRY_HOST(copy, device_row(copy, &matrix, 1) + 1) == &cells[4]);
    POKE(device_row(copy, &matrix, 1)[0], 40);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(matrix.pitch == 0 && matrix.cells == cells && cells[2] == 3 && cells[3] == 40);
    cells[5] = 60;
    CHECK_OK(ferry_push(copy, 0));
    CHECK(PEEK(device_row(copy, &matrix, 1)[2]) == 60);
    ferry_free(copy);
}

static void the_gaps_between_host_rows_are_left_alone(void) {
    int cells[6] = {1, 2, -1, -1, 3, 4};
    Matrix matrix = {2, 2, 4 * sizeof(int), cells, NULL};
    ferry_copy *copy = UPLOADED(Matrix, &matrix);
    CHECK(PEEK(device_row(copy, &matrix, 1)[1]) == 4);
    POKE(device_row(copy, &matrix, 0)[2], 99);
    cells[2] = -2;
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(cells[2] == -2 && cells[5] == 4 && matrix.pitch == 4 * sizeof(int));
    ferry_free(copy);
}

static void a_null_output_matrix_is_allocated_with_a_pitch_that_fits(void) {
    OutputMatrix matrix = {3, 40, 0, NULL, NULL};
    ferry_copy *copy = UPLOADED(OutputMatrix, &matrix);
    CHECK(GET(copy, matrix.pitch) == 256);
    POKE(device_row(copy, &matrix, 2)[39], 7);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(host_cell(&matrix, 2, 39) == 7 && host_cell(&matrix, 1, 39) == 0);
    ferry_free(copy);
    free(matrix.cells);
}

static void a_scratch_matrix_changes_nothing_on_the_host(void) {
    ScratchMatrix matrix = {2, 3, 0, NULL, NULL};
    ferry_copy *copy = UPLOADED(ScratchMatrix, &matrix);
    CHECK(PEEK(device_row(copy, &matrix, 1)[2]) == 0);
    POKE(device_row(copy, &matrix, 1)[2], 7);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(matrix.cells == NULL && matrix.pitch == 0);
    CHECK_OK(ferry_push(copy, 0));
    CHECK(PEEK(device_row(copy, &matrix, 1)[2]) == 7);
    ferry_free(copy);
}

static void a_downloaded_matrix_agrees_with_its_pitch(void) {
    Matrix matrix = {2, 3, 0, (int[]){1, 2, 3, 4, 5, 6}, NULL};
    Matrix *twin = NULL;
    ferry_copy *copy = UPLOADED(Matrix, &matrix);
    CHECK_OK(FERRY_DOWNLOAD(&twin, Matrix, FERRY_DEVICE(copy, &matrix), 1, NULL));
    CHECK(host_cell(twin, 0, 2) == 3 && host_cell(twin, 1, 2) == 6);
    CHECK_OK(FERRY_DESTROY(Matrix, twin, 1, NULL));
    ferry_free(copy);
}

static void no_other_statement_may_point_into_a_matrix(void) {
    int cells[6] = {0};
    Matrix matrix = {2, 3, 0, cells, &cells[4]};
    CHECK(REFUSAL(Matrix, &matrix) == FERRY_E_DESCRIPTION);
}

static void wrong_dimensions_are_refused(void) {
    int cells[6] = {0};
    const Matrix wrong[] = {{-1, 3, 0, cells, NULL},
                            {2, -1, 0, cells, NULL},
                            {2, 3, 8, cells, NULL},
                            {2, 3, -12, cells, NULL}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        CHECK(REFUSAL(Matrix, &wrong[i]) == FERRY_E_LENGTH);
        CHECK_SAYS("Matrix.cells");
    }
}

static void a_pull_notices_that_rows_and_columns_changed_places(void) {
    Matrix matrix = {2, 4, 0, (int[8]){0}, NULL};
    ferry_copy *copy = UPLOADED(Matrix, &matrix);
    SET(copy, matrix.rows, 4);
    SET(copy, matrix.columns, 2);
    CHECK(ferry_pull(copy, 0) != FERRY_OK);
    CHECK_SAYS("Matrix.cells");
    ferry_free(copy);
}

typedef struct Filter {
    int pitch;
    int *input;
    int *output;
} Filter;

FERRY_DESCRIBE(Filter, self) {
    FERRY_PITCHED(self->input, 2, 2, self->pitch);
    FERRY_PITCHED(self->output, 2, 2, self->pitch, FERRY_OUT);
}

static void a_new_matrix_may_share_the_pitch_of_a_dense_one(void) {
    Filter filter = {0, (int[]){1, 2, 3, 4}, NULL};
    ferry_copy *copy = UPLOADED(Filter, &filter);
    POKE(GET(copy, filter.output)[128 / sizeof(int)], 7);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(filter.pitch == 2 * sizeof(int) && filter.output[2] == 7);
    ferry_free(copy);
    free(filter.output);
}

static void a_new_matrix_cannot_share_the_pitch_of_a_padded_one(void) {
    Filter filter = {4 * sizeof(int), (int[]){1, 2, 0, 0, 3, 4}, NULL};
    CHECK(REFUSAL(Filter, &filter) == FERRY_E_DESCRIPTION);
    CHECK_SAYS("Filter.output");
    filter.output = (int[6]){0};
    ferry_copy *copy = UPLOADED(Filter, &filter);
    int *born = born_on_device((int[64]){0}, sizeof(int[64]));
    SET(copy, filter.output, born);
    CHECK(ferry_pull(copy, 0) == FERRY_E_DESCRIPTION && filter.pitch == 4 * sizeof(int));
    CHECK_SAYS("pitch member");
    ferry_free(copy);
    ferry_sim_free(born);
}

TEST_MAIN(TEST_CASE(dense_rows_start_on_128_bytes_on_the_device),
          TEST_CASE(the_gaps_between_host_rows_are_left_alone),
          TEST_CASE(a_null_output_matrix_is_allocated_with_a_pitch_that_fits),
          TEST_CASE(a_scratch_matrix_changes_nothing_on_the_host),
          TEST_CASE(a_downloaded_matrix_agrees_with_its_pitch),
          TEST_CASE(no_other_statement_may_point_into_a_matrix),
          TEST_CASE(wrong_dimensions_are_refused),
          TEST_CASE(a_kernel_may_take_an_array_for_a_matrix),
          TEST_CASE(a_pull_notices_that_rows_and_columns_changed_places),
          TEST_CASE(a_new_matrix_may_share_the_pitch_of_a_dense_one),
          TEST_CASE(a_new_matrix_cannot_share_the_pitch_of_a_padded_one))
