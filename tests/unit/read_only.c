/* Host memory that cannot be written. */
#include "fixtures.h"

static void uploads_and_pushes_never_write_to_the_structure(void) {
    Node *nodes = guarded_page();
    nodes[0] = (Node){&nodes[5], 1};
    nodes[5] = (Node){&nodes[0], 2};
    protect_page(nodes, PROT_READ);
    ferry_copy *copy = UPLOADED(Node, nodes);
    CHECK_OK(ferry_push(copy, 0));
    CHECK_OK(ferry_push(copy, FERRY_SAME_SHAPE));
    CHECK_OK(ferry_push(copy, FERRY_NEW_ONLY));
    CHECK_OK(ferry_push_range(copy, nodes, sizeof *nodes));
    CHECK(TRANSLATED(copy, nodes[5].next));
    ferry_free(copy);
}

static void a_pull_skips_a_string_literal(void) {
    Label label = {"literal"};
    ferry_copy *copy = UPLOADED(Label, &label);
    SET(copy, label.text[0], 'L');
    CHECK_OK(ferry_pull(copy, 0));
    CHECK_OK(ferry_pull(copy, FERRY_SAME_SHAPE));
    CHECK_OK(ferry_pull_range(copy, label.text, 3));
    CHECK(label.text[0] == 'l');
    ferry_free(copy);
}

static void a_pull_follows_the_pointers_of_a_constant_table(void) {
    static int values[2];
    static const Span constant = {2, values};
    ferry_copy *copy = UPLOADED(Span, &constant);
    SET(copy, values[1], 5);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(values[1] == 5);
    SET(copy, values[1], 6);
    CHECK_OK(ferry_pull(copy, FERRY_SAME_SHAPE));
    CHECK(values[1] == 6);
    ferry_free(copy);
}

static void a_pull_skips_the_part_of_an_array_that_became_read_only(void) {
    int *values = guarded_page();
    const size_t half = page_size() / sizeof *values;
    Span span = {(int64_t)(2 * half), values};
    protect_page(&values[half], PROT_READ | PROT_WRITE);
    ferry_copy *copy = UPLOADED(Span, &span);
    SET(copy, values[half - 1], 1);
    SET(copy, values[half], 2);
    protect_page(values, PROT_READ);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(values[half - 1] == 0 && values[half] == 2);
    ferry_free(copy);
}

static void memory_that_was_closed_since_the_upload_is_reported(void) {
    Span span = {4, guarded_page()};
    ferry_copy *copy = UPLOADED(Span, &span);
    protect_page(span.values, PROT_NONE);
    CHECK(ferry_push(copy, 0) == FERRY_E_POINTER);
    CHECK(ferry_push(copy, FERRY_SAME_SHAPE) == FERRY_E_POINTER);
    CHECK(ferry_pull(copy, 0) == FERRY_E_POINTER);
    ferry_free(copy);
}

TEST_MAIN(TEST_CASE(uploads_and_pushes_never_write_to_the_structure),
          TEST_CASE(a_pull_skips_a_string_literal),
          TEST_CASE(a_pull_follows_the_pointers_of_a_constant_table),
          TEST_CASE(a_pull_skips_the_part_of_an_array_that_became_read_only),
          TEST_CASE(memory_that_was_closed_since_the_upload_is_reported))
