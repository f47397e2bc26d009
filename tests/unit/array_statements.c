/* The statements that bring elements: arrays, bytes, strings, tails and vectors. */
#include "fixtures.h"

#include <wchar.h>

typedef struct Jagged {
    int count;
    int *lengths;
    short **rows;
} Jagged;

FERRY_DESCRIBE(Jagged, self) {
    FERRY_ARRAY(self->lengths, self->count, FERRY_IN);
    FERRY_ARRAY(self->rows, self->count);
    FERRY_FOR (i, self->count) {
        FERRY_ARRAY(self->rows[i], self->lengths[i]);
    }
}

static void a_loop_describes_the_elements_of_an_array(void) {
    short row[4] = {1, 2, 3, 4};
    Jagged jagged = {3, (int[]){3, 0, 5}, (short *[]){row, &row[3], NULL}};
    ferry_copy *copy = UPLOADED(Jagged, &jagged);
    CHECK(TRANSLATED(copy, jagged.rows[0]) && GET(copy, jagged.rows[2]) == NULL);
    SET(copy, row[2], 30);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(row[2] == 30 && jagged.rows[0] == row && jagged.rows[1] == &row[3]);
    ferry_free(copy);
}

static void a_loop_may_have_no_rounds(void) {
    Jagged jagged = {0, NULL, NULL};
    ferry_copy *copy = UPLOADED(Jagged, &jagged);
    CHECK(ferry_measure(copy, FERRY_METRIC_PAYLOAD_BYTES) == sizeof jagged);
    ferry_free(copy);
}

typedef struct Blob {
    size_t size;
    void *bytes;
} Blob;

FERRY_DESCRIBE(Blob, self) {
    FERRY_BYTES(self->bytes, self->size);
}

static void bytes_bring_exactly_their_size(void) {
    char bytes[8] = "abcdefg";
    Blob blob = {5, bytes};
    ferry_copy *copy = UPLOADED(Blob, &blob);
    CHECK(GET(copy, bytes[4]) == 'e' && FERRY_DEVICE(copy, &bytes[5]) == NULL);
    ferry_free(copy);
}

static void a_string_ends_with_its_terminator(void) {
    const char text[8] = "ab\0\0cd";
    Label labels[3] = {{text}, {&text[3]}, {NULL}};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Label, labels, 3, NULL));
    CHECK(GET(copy, text[1]) == 'b' && GET(copy, text[2]) == 0 && GET(copy, text[3]) == 0);
    CHECK(FERRY_DEVICE(copy, &text[4]) == NULL && GET(copy, labels[2].text) == NULL);
    ferry_free(copy);
}

static void a_string_may_end_with_its_page(void) {
    char *text = (char *)guarded_page() + page_size() - 3;
    memcpy(text, "ab", 3);
    Label label = {text};
    ferry_copy *copy = UPLOADED(Label, &label);
    SET(copy, text[1], 'c');
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(strcmp(text, "ac") == 0);
    ferry_free(copy);
}

typedef struct WideLabel {
    wchar_t *text;
} WideLabel;

FERRY_DESCRIBE(WideLabel, self) {
    FERRY_STRING(self->text);
}

static void a_wide_string_ends_with_a_wide_terminator(void) {
    wchar_t text[6] = L"abc";
    WideLabel label = {text};
    ferry_copy *copy = UPLOADED(WideLabel, &label);
    CHECK(GET(copy, text[2]) == L'c' && GET(copy, text[3]) == 0);
    CHECK(FERRY_DEVICE(copy, &text[4]) == NULL);
    ferry_free(copy);
}

typedef struct Packet {
    int count;
    const char *names[];
} Packet;

FERRY_DESCRIBE(Packet, self) {
    FERRY_TAIL(self->names, self->count);
    FERRY_FOR (i, self->count) {
        FERRY_STRING(self->names[i]);
    }
}

static void a_tail_extends_its_struct(void) {
    Packet *packet = guarded_page();
    for (packet->count = 0; packet->count < 3; packet->count++) {
        packet->names[packet->count] = "name";
        ferry_copy *copy = UPLOADED(Packet, packet);
        CHECK(FERRY_DEVICE(copy, &packet->names[packet->count]) == NULL);
        for (int i = 0; i < packet->count; i++) {
            CHECK(PEEK(PEEK(FERRY_DEVICE(copy, packet)->names[i])[3]) == 'e');
        }
        CHECK_OK(ferry_pull(copy, 0));
        ferry_free(copy);
    }
}

typedef struct Vector {
    int size;
    int capacity;
    int *items;
} Vector;

FERRY_DESCRIBE(Vector, self) {
    FERRY_VECTOR(self->items, self->size, self->capacity);
}

static void kernels_append_to_a_vector(void) {
    int items[4] = {1, -1, -1, -1};
    Vector vector = {1, 4, items};
    ferry_copy *copy = UPLOADED(Vector, &vector);
    to_device(GET(copy, vector.items) + 1, (int[]){2, 3, 4}, 3 * sizeof(int));
    SET(copy, vector.size, 3);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(vector.size == 3 && vector.items == items);
    CHECK(items[0] == 1 && items[1] == 2 && items[2] == 3);
    ferry_free(copy);
}

static void only_the_size_of_a_vector_travels(void) {
    Vector vector = {0, 1 << 20, NEW(int, 1 << 20)};
    ferry_copy *copy = UPLOADED(Vector, &vector);
    CHECK(ferry_measure(copy, FERRY_METRIC_MOVED_BYTES) < 4096);
    CHECK(ferry_sim_owns(GET(copy, vector.items) + vector.capacity - 1));
    ferry_free(copy);
    free(vector.items);
}

static void a_size_above_its_capacity_is_refused_on_either_side(void) {
    int items[8] = {0};
    Vector vector = {5, 4, items};
    CHECK(REFUSAL(Vector, &vector) == FERRY_E_LENGTH);
    vector.size = -1;
    CHECK(REFUSAL(Vector, &vector) == FERRY_E_LENGTH);
    vector.size = 4;
    ferry_copy *copy = UPLOADED(Vector, &vector);
    SET(copy, vector.size, 5);
    CHECK(ferry_pull(copy, 0) == FERRY_E_LENGTH);
    CHECK_SAYS("Vector.items");
    ferry_free(copy);
}

typedef struct Window {
    int first;
    int *cells;
} Window;

FERRY_DESCRIBE(Window, self) {
    FERRY_ARRAY_FROM(self->cells, self->first, 3);
}

static void an_array_may_start_at_any_index(void) {
    for (int first = -5; first <= 5; first++) {
        int cells[16] = {0};
        Window window = {first, &cells[7]};
        window.cells[first] = 1;
        ferry_copy *copy = UPLOADED(Window, &window);
        CHECK(FERRY_DEVICE(copy, &window.cells[first - 1]) == NULL);
        CHECK(FERRY_DEVICE(copy, &window.cells[first + 3]) == NULL);
        CHECK(PEEK(GET(copy, window.cells)[first]) == 1);
        POKE(GET(copy, window.cells)[first + 2], 3);
        CHECK_OK(ferry_pull(copy, 0));
        CHECK(window.cells == &cells[7] && window.cells[first + 2] == 3);
        ferry_free(copy);
    }
}

typedef struct Path {
    int *steps;
} Path;

FERRY_DESCRIBE(Path, self) {
    FERRY_ARRAY_UNTIL(self->steps, i, self->steps[i] < 0);
}

static void an_array_may_end_at_a_sentinel(void) {
    int steps[6] = {4, 5, -1, 6, -1, 7};
    Path paths[3] = {{steps}, {&steps[4]}, {NULL}};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Path, paths, 3, NULL));
    CHECK(GET(copy, steps[2]) == -1 && GET(copy, steps[4]) == -1);
    CHECK(FERRY_DEVICE(copy, &steps[3]) == NULL && FERRY_DEVICE(copy, &steps[5]) == NULL);
    SET(copy, steps[1], 50);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(steps[1] == 50 && paths[2].steps == NULL);
    ferry_free(copy);
}

static void a_missing_sentinel_is_refused(void) {
    Path path = {guarded_page()};
    CHECK(REFUSAL(Path, &path) == FERRY_E_LENGTH);
    CHECK_SAYS("Path.steps");
}

TEST_MAIN(TEST_CASE(a_loop_describes_the_elements_of_an_array),
          TEST_CASE(a_loop_may_have_no_rounds), TEST_CASE(bytes_bring_exactly_their_size),
          TEST_CASE(a_string_ends_with_its_terminator), TEST_CASE(a_string_may_end_with_its_page),
          TEST_CASE(a_wide_string_ends_with_a_wide_terminator),
          TEST_CASE(a_tail_extends_its_struct), TEST_CASE(kernels_append_to_a_vector),
          TEST_CASE(only_the_size_of_a_vector_travels),
          TEST_CASE(a_size_above_its_capacity_is_refused_on_either_side),
          TEST_CASE(an_array_may_start_at_any_index), TEST_CASE(an_array_may_end_at_a_sentinel),
          TEST_CASE(a_missing_sentinel_is_refused))
