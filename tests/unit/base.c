/* options.base: data that is on the device already. */
#include "fixtures.h"

static ferry_copy *uploaded_on(const ferry_copy *base, const ferry_type *type, const void *host) {
    ferry_options options = FERRY_OPTIONS_INIT;
    options.base = base;
    return uploaded(type, host, &options);
}

static void pointers_into_the_base_are_translated_and_not_followed(void) {
    Node tail = {NULL, 3};
    Node shared = {&tail, 2};
    Node head = {&shared, 1};
    ferry_copy *base = UPLOADED(Node, &shared);
    shared.next = wild_pointer();
    ferry_copy *copy = uploaded_on(base, FERRY_TYPE(Node), &head);
    CHECK(GET(copy, head.next) == FERRY_DEVICE(base, &shared));
    CHECK(ferry_measure(copy, FERRY_METRIC_PAYLOAD_BYTES) == sizeof head);
    ferry_free(copy);
    CHECK(GET(base, tail.key) == 3);
    ferry_free(base);
}

static void pulls_and_pushes_leave_the_data_of_the_base_alone(void) {
    int values[4] = {1, 2, 3, 4};
    Span whole = {4, values};
    Span part = {2, &values[1]};
    ferry_copy *base = UPLOADED(Span, &whole);
    ferry_copy *copy = uploaded_on(base, FERRY_TYPE(Span), &part);
    SET(base, values[1], 20);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(part.values == &values[1] && values[1] == 2);
    CHECK_OK(ferry_push(copy, 0));
    CHECK(PEEK(*GET(copy, part.values)) == 20);
    ferry_free(copy);
    ferry_free(base);
}

static void a_pointer_that_a_kernel_aims_into_the_base_comes_back(void) {
    Node shared = {NULL, 2};
    List list = {NULL};
    ferry_copy *base = UPLOADED(Node, &shared);
    ferry_copy *copy = uploaded_on(base, FERRY_TYPE(List), &list);
    SET(copy, list.head, FERRY_DEVICE(base, &shared));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(list.head == &shared);
    ferry_free(copy);
    ferry_free(base);
}

static void a_range_may_point_into_the_base(void) {
    Node shared = {NULL, 2};
    List list = {NULL};
    ferry_copy *base = UPLOADED(Node, &shared);
    ferry_copy *copy = uploaded_on(base, FERRY_TYPE(List), &list);
    list.head = &shared;
    CHECK_OK(ferry_push_range(copy, &list, sizeof list));
    CHECK(GET(copy, list.head) == FERRY_DEVICE(base, &shared));
    ferry_free(copy);
    ferry_free(base);
}

static void an_array_that_runs_out_of_the_base_is_refused(void) {
    int values[8] = {0};
    Span half = {4, values};
    Span whole = {8, values};
    ferry_options options = FERRY_OPTIONS_INIT;
    ferry_copy *base = UPLOADED(Span, &half);
    options.base = base;
    CHECK(refusal(FERRY_TYPE(Span), &whole, &options) == FERRY_E_LENGTH);
    CHECK_SAYS("Span.values");
    ferry_free(base);
}

TEST_MAIN(TEST_CASE(pointers_into_the_base_are_translated_and_not_followed),
          TEST_CASE(pulls_and_pushes_leave_the_data_of_the_base_alone),
          TEST_CASE(a_pointer_that_a_kernel_aims_into_the_base_comes_back),
          TEST_CASE(a_range_may_point_into_the_base),
          TEST_CASE(an_array_that_runs_out_of_the_base_is_refused))
