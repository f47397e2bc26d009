/* Pulls after kernels changed values, lengths and links, and pulls that fail. */
#include "fixtures.h"

static void a_pull_overrides_the_changes_of_the_host(void) {
    int values[2] = {1, 2};
    Span span = {2, values};
    ferry_copy *copy = UPLOADED(Span, &span);
    SET(copy, values[0], 10);
    values[1] = -2;
    span = (Span){99, wild_pointer()};
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(span.count == 2 && span.values == values && values[0] == 10 && values[1] == 2);
    ferry_free(copy);
}

static void pointers_that_a_kernel_aimed_elsewhere_come_back_as_host_addresses(void) {
    int left[4] = {0};
    int right[4] = {0};
    Pair pair = {{4, left}, {4, right}};
    ferry_copy *copy = UPLOADED(Pair, &pair);
    SET(copy, pair.first.values, FERRY_DEVICE(copy, right));
    SET(copy, pair.second.values, FERRY_DEVICE(copy, &left[3]));
    SET(copy, pair.second.count, 1);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(pair.first.values == right && pair.second.values == &left[3] && pair.second.count == 1);
    ferry_free(copy);
}

static void a_null_pointer_that_a_kernel_set_comes_back(void) {
    Node node = {NULL, 1};
    ferry_copy *copy = UPLOADED(Node, &node);
    SET(copy, node.next, FERRY_DEVICE(copy, &node));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(node.next == &node);
    ferry_free(copy);
}

static void an_unlinked_object_comes_back_once_and_may_then_be_freed(void) {
    Node tail = {NULL, 2};
    Node *head = NEW(Node, 1);
    List list = {head};
    head->next = &tail;
    ferry_copy *copy = UPLOADED(List, &list);
    SET(copy, head->key, 10);
    SET(copy, list.head, FERRY_DEVICE(copy, &tail));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(list.head == &tail && head->key == 10 && head->next == &tail);
    CHECK(FERRY_DEVICE(copy, head) == NULL);
    head->key = 11;
    CHECK_OK(ferry_pull(copy, FERRY_SAME_SHAPE));
    CHECK(head->key == 11);
    free(head);
    CHECK_OK(ferry_pull(copy, 0));
    ferry_free(copy);
}

static void an_unlinked_object_that_is_linked_in_again_is_adopted(void) {
    Node node = {NULL, 1};
    List list = {&node};
    ferry_copy *copy = UPLOADED(List, &list);
    Node *device = FERRY_DEVICE(copy, &node);
    SET(copy, list.head, NULL);
    CHECK_OK(ferry_pull(copy, 0));
    POKE(device->key, 10);
    SET(copy, list.head, device);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(list.head != &node && list.head->key == 10 && node.key == 1);
    ferry_free(copy);
    free(list.head);
}

static void an_array_that_shrank_keeps_its_room_until_the_next_push(void) {
    int values[64] = {0};
    Span span = {64, values};
    ferry_copy *copy = UPLOADED(Span, &span);
    int *device = FERRY_DEVICE(copy, values);
    SET(copy, span.count, 1);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(span.count == 1);
    SET(copy, span.count, 64);
    POKE(device[63], 7);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(span.values == values && values[63] == 7);
    span.count = 1;
    CHECK_OK(ferry_push(copy, 0));
    SET(copy, span.count, 64);
    CHECK(ferry_pull(copy, 0) == FERRY_E_LENGTH);
    ferry_free(copy);
}

static void an_array_that_became_empty_keeps_its_room_too(void) {
    int values[4] = {0};
    Span span = {4, values};
    ferry_copy *copy = UPLOADED(Span, &span);
    SET(copy, span.count, 0);
    CHECK_OK(ferry_pull(copy, 0));
    SET(copy, span.count, 4);
    POKE(GET(copy, span.values)[3], 7);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(span.values == values && values[3] == 7);
    ferry_free(copy);
}

static void a_length_that_outgrew_its_array_by_one_is_refused(void) {
    int values[16] = {0};
    Table table = {2, (Span[]){{4, &values[8]}, {4, values}}};
    ferry_copy *copy = UPLOADED(Table, &table);
    SET(copy, table.rows[1].count, 5);
    CHECK(ferry_pull(copy, 0) == FERRY_E_LENGTH);
    CHECK_SAYS("Table.rows[1].values");
    ferry_free(copy);
}

static void pointers_into_another_copy_or_the_host_are_refused(void) {
    Node stranger = {NULL, 2};
    List list = {NULL};
    ferry_copy *other = UPLOADED(Node, &stranger);
    ferry_copy *copy = UPLOADED(List, &list);
    Node *const wrong[] = {FERRY_DEVICE(other, &stranger), &stranger, wild_pointer()};
    for (size_t i = 0; i < 3; i++) {
        SET(copy, list.head, wrong[i]);
        CHECK(ferry_pull(copy, 0) == FERRY_E_POINTER);
        CHECK_SAYS("List.head");
        CHECK(list.head == NULL);
    }
    ferry_free(copy);
    ferry_free(other);
}

static void a_failed_pull_leaves_host_pointers_and_an_intact_copy(void) {
    int left[2] = {1, 2};
    int right[2] = {3, 4};
    Pair pair = {{2, left}, {2, right}};
    ferry_copy *copy = UPLOADED(Pair, &pair);
    SET(copy, right[0], 30);
    SET(copy, pair.first.values, wild_pointer());
    CHECK(ferry_pull(copy, 0) == FERRY_E_POINTER);
    CHECK(pair.first.values == left || pair.first.values == NULL);
    CHECK(pair.second.values == right || pair.second.values == NULL);
    SET(copy, pair.first.values, FERRY_DEVICE(copy, left));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(pair.first.values == left && pair.second.values == right && right[0] == 30);
    ferry_free(copy);
}

typedef Span CountedSpan;
static _Atomic int descriptions_run;

FERRY_DESCRIBE(CountedSpan, self) {
    descriptions_run++;
    FERRY_MEMBER(Span, *self);
}

static void same_shape_moves_values_without_running_descriptions(void) {
    int values[2] = {1, 2};
    Span span = {2, values};
    ferry_copy *copy = UPLOADED(CountedSpan, &span);
    descriptions_run = 0;
    values[0] = 10;
    CHECK_OK(ferry_push(copy, FERRY_SAME_SHAPE));
    CHECK(GET(copy, values[0]) == 10 && TRANSLATED(copy, span.values));
    SET(copy, values[1], 20);
    CHECK_OK(ferry_pull(copy, FERRY_SAME_SHAPE));
    CHECK(values[1] == 20 && span.values == values && descriptions_run == 0);
    ferry_free(copy);
}

TEST_MAIN(TEST_CASE(a_pull_overrides_the_changes_of_the_host),
          TEST_CASE(pointers_that_a_kernel_aimed_elsewhere_come_back_as_host_addresses),
          TEST_CASE(a_null_pointer_that_a_kernel_set_comes_back),
          TEST_CASE(an_unlinked_object_comes_back_once_and_may_then_be_freed),
          TEST_CASE(an_unlinked_object_that_is_linked_in_again_is_adopted),
          TEST_CASE(an_array_that_shrank_keeps_its_room_until_the_next_push),
          TEST_CASE(an_array_that_became_empty_keeps_its_room_too),
          TEST_CASE(a_length_that_outgrew_its_array_by_one_is_refused),
          TEST_CASE(pointers_into_another_copy_or_the_host_are_refused),
          TEST_CASE(a_failed_pull_leaves_host_pointers_and_an_intact_copy),
          TEST_CASE(same_shape_moves_values_without_running_descriptions))
