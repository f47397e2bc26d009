/* What a copy preserves: sharing, overlap, NULL, alignment and depth. */
#include "fixtures.h"

#include <pthread.h>

static void equal_pointers_stay_equal(void) {
    int values[3] = {1, 2, 3};
    Pair pair = {{3, values}, {3, values}};
    ferry_copy *copy = UPLOADED(Pair, &pair);
    CHECK(TRANSLATED(copy, pair.first.values));
    CHECK(GET(copy, pair.first.values) == GET(copy, pair.second.values));
    CHECK(PEEK(GET(copy, pair.second.values)[2]) == 3);
    ferry_free(copy);
}

static void shared_objects_stay_shared_and_cycles_close(void) {
    Node first = {NULL, 1};
    Node second = {&first, 2};
    List roots[2] = {{&first}, {&second}};
    first.next = &second;
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, List, roots, 2, NULL));
    CHECK(GET(copy, second.next) == GET(copy, roots[0].head));
    CHECK(GET(copy, first.next) == GET(copy, roots[1].head));
    CHECK(PEEK(GET(copy, first.next)->key) == 2);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(first.next == &second && second.next == &first);
    ferry_free(copy);
}

static void overlapping_and_touching_arrays_keep_their_distance_in_any_order(void) {
    int values[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    for (int distance = -4; distance <= 4; distance++) {
        Pair pair = {{4, &values[4]}, {4, &values[4 + distance]}};
        ferry_copy *copy = UPLOADED(Pair, &pair);
        CHECK(GET(copy, pair.second.values) - GET(copy, pair.first.values) == distance);
        CHECK(PEEK(GET(copy, pair.second.values)[3]) == 7 + distance);
        ferry_free(copy);
    }
}

static void a_later_array_joins_two_earlier_ones(void) {
    int values[40] = {0};
    Span spans[3] = {{2, &values[0]}, {2, &values[30]}, {28, &values[2]}};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Span, spans, 3, NULL));
    CHECK(GET(copy, spans[1].values) - GET(copy, spans[0].values) == 30);
    ferry_free(copy);
}

typedef struct Small {
    int *values;
    int buffer[4];
} Small;

FERRY_DESCRIBE(Small, self) {
    FERRY_ARRAY(self->values, 4);
}

static void a_pointer_into_its_own_struct_stays_there(void) {
    Small small = {small.buffer, {1, 2, 3, 4}};
    ferry_copy *copy = UPLOADED(Small, &small);
    CHECK(GET(copy, small.values) == FERRY_DEVICE(copy, &small)->buffer);
    ferry_free(copy);
}

static void null_stays_null_whatever_the_count(void) {
    Span span = {1000, NULL};
    ferry_copy *copy = UPLOADED(Span, &span);
    CHECK(GET(copy, span.values) == NULL);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(span.values == NULL && span.count == 1000);
    ferry_free(copy);
}

static void an_empty_array_is_not_read_and_comes_back_as_it_was(void) {
    int *unreadable = guarded_page();
    protect_page(unreadable, PROT_NONE);
    Pair pair = {{0, wild_pointer()}, {0, unreadable}};
    ferry_copy *copy = UPLOADED(Pair, &pair);
    CHECK(GET(copy, pair.first.values) != NULL && GET(copy, pair.second.values) != NULL);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(pair.first.values == wild_pointer() && pair.second.values == unreadable);
    CHECK_OK(ferry_push(copy, 0));
    CHECK_OK(ferry_pull(copy, FERRY_SAME_SHAPE));
    CHECK(pair.first.values == wild_pointer() && pair.second.values == unreadable);
    ferry_free(copy);
}

static void an_empty_array_equals_the_pointer_that_it_equalled(void) {
    int values[4] = {0};
    Pair pair = {{0, &values[1]}, {3, &values[1]}};
    ferry_copy *copy = UPLOADED(Pair, &pair);
    CHECK(GET(copy, pair.first.values) == GET(copy, pair.second.values));
    ferry_free(copy);
}

static void addresses_keep_their_remainder_modulo_16(void) {
    const char text[] = "a text of more than sixteen characters";
    for (size_t i = 0; i < 16; i++) {
        Label label = {&text[i]};
        ferry_copy *copy = UPLOADED(Label, &label);
        CHECK((uintptr_t)GET(copy, label.text) % 16 == (uintptr_t)label.text % 16);
        ferry_free(copy);
    }
}

typedef struct Line {
    _Alignas(64) char bytes[64];
} Line;

typedef struct Sector {
    _Alignas(1024) char bytes[1024];
} Sector;

typedef struct Aligned {
    Line *line;
    Sector *sector;
} Aligned;

FERRY_DESCRIBE(Aligned, self) {
    FERRY_ARRAY(self->line, 1);
    FERRY_ARRAY(self->sector, 1);
}

static void over_aligned_elements_stay_aligned(void) {
    static Line line;
    static Sector sector;
    Aligned aligned = {&line, &sector};
    ferry_copy *copy = UPLOADED(Aligned, &aligned);
    CHECK((uintptr_t)GET(copy, aligned.line) % 64 == 0);
    CHECK((uintptr_t)GET(copy, aligned.sector) % 1024 == 0);
    ferry_free(copy);
}

static void large_arrays_start_on_256_bytes(void) {
    Table table = make_table(20, 4096 / sizeof(int));
    ferry_copy *copy = UPLOADED(Table, &table);
    for (int i = 0; i < table.count; i++) {
        CHECK((uintptr_t)GET(copy, table.rows[i].values) % 256 == 0);
    }
    ferry_free(copy);
    free_table(table);
}

static void undeclared_bytes_are_neither_read_nor_written(void) {
    int *page = guarded_page();
    const size_t last = page_size() / sizeof *page - 1;
    Span spans[3] = {{1, &page[0]}, {1, &page[2]}, {1, &page[last]}};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Span, spans, 3, NULL));
    CHECK(FERRY_DEVICE(copy, &page[1]) == NULL);
    page[1] = 7;
    page[last - 1] = 8;
    SET(copy, page[last], 9);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(page[1] == 7 && page[last - 1] == 8 && page[last] == 9);
    ferry_free(copy);
}

static void the_host_may_change_and_free_its_data_after_an_upload(void) {
    Table table = make_table(3, 5);
    ferry_copy *copy = UPLOADED(Table, &table);
    const int *row = FERRY_DEVICE(copy, table.rows[2].values);
    table.rows[2].values[4] = -1;
    free_table(table);
    CHECK(PEEK(row[4]) == 6);
    ferry_free(copy);
}

static void negate_keys(void *list) {
    for (Node *node = ((List *)list)->head; node != NULL; node = node->next) {
        node->key = -node->key;
    }
}

static void *round_trip_a_long_list(void *unused) {
    const size_t count = SANITIZED ? 200000 : 10000000;
    List list = {make_chain(count)};
    ferry_copy *copy = UPLOADED(List, &list);
    CHECK(TRANSLATED(copy, list.head[count - 2].next));
    CHECK_OK(ferry_sim_launch(negate_keys, FERRY_DEVICE(copy, &list)));
    CHECK_OK(ferry_pull(copy, 0));
    for (size_t i = 1; i < count; i++) {
        CHECK(list.head[i].key == -(int64_t)i && list.head[i - 1].next == &list.head[i]);
    }
    ferry_free(copy);
    free(list.head);
    return unused;
}

static void depth_costs_no_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, (size_t)128 << 10) == 0);
    CHECK(pthread_create(&thread, &attributes, round_trip_a_long_list, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(pthread_attr_destroy(&attributes) == 0);
}

TEST_MAIN(TEST_CASE(equal_pointers_stay_equal),
          TEST_CASE(shared_objects_stay_shared_and_cycles_close),
          TEST_CASE(overlapping_and_touching_arrays_keep_their_distance_in_any_order),
          TEST_CASE(a_later_array_joins_two_earlier_ones),
          TEST_CASE(a_pointer_into_its_own_struct_stays_there),
          TEST_CASE(null_stays_null_whatever_the_count),
          TEST_CASE(an_empty_array_is_not_read_and_comes_back_as_it_was),
          TEST_CASE(an_empty_array_equals_the_pointer_that_it_equalled),
          TEST_CASE(addresses_keep_their_remainder_modulo_16),
          TEST_CASE(over_aligned_elements_stay_aligned), TEST_CASE(large_arrays_start_on_256_bytes),
          TEST_CASE(undeclared_bytes_are_neither_read_nor_written),
          TEST_CASE(the_host_may_change_and_free_its_data_after_an_upload),
          TEST_CASE(depth_costs_no_stack))
