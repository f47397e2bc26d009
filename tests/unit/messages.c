/* Wrong data: the status, and a message with the path, the cause, the place and the remedy. */
#include "fixtures.h"

#include <signal.h>

typedef struct Grid {
    int count;
    int **cells;
    int *result;
} Grid;

enum { LINE_OF_CELLS = __LINE__ + 4 };
FERRY_DESCRIBE(Grid, grid) {
    FERRY_ARRAY(grid->cells, grid->count);
    FERRY_FOR (row, grid->count) {
        FERRY_ARRAY(grid->cells[row], 2);
    }
    FERRY_ARRAY(grid->result, 2, FERRY_OUT);
}

static void a_message_has_the_path_the_cause_and_the_place(void) {
    char place[32];
    Grid grid = {3, (int *[]){NULL, NULL, wild_pointer()}, NULL};
    CHECK(ferry_error()[0] == '\0');
    CHECK(REFUSAL(Grid, &grid) == FERRY_E_POINTER);
    CHECK_SAYS("Grid.cells[2]: 0x5a5a5a5a5a5a5a50 is not readable host memory");
    CHECK(snprintf(place, sizeof place, "messages.c:%d)", LINE_OF_CELLS) > 0);
    CHECK_SAYS(place);
}

static void a_misaligned_object_is_refused_before_it_is_described(void) {
    Node nodes[2] = {{NULL, 0}, {NULL, 0}};
    List list = {(Node *)((uintptr_t)nodes + 4)};
    CHECK(REFUSAL(List, &list) == FERRY_E_POINTER);
    CHECK_SAYS("List.head: ");
    CHECK_SAYS("is misaligned for a Node");
}

static void a_path_leads_through_roots_members_and_links(void) {
    Pair pairs[2] = {{{0, NULL}, {0, NULL}}, {{0, NULL}, {1, wild_pointer()}}};
    Node node = {wild_pointer(), 1};
    ferry_copy *copy = NULL;
    CHECK(FERRY_UPLOAD(&copy, Pair, pairs, 2, NULL) == FERRY_E_POINTER);
    CHECK_SAYS("Pair[1].second.values:");
    CHECK(REFUSAL(List, &(List){&node}) == FERRY_E_POINTER);
    CHECK_SAYS("List.head.next:");
}

static void a_device_address_on_the_host_suggests_keep(void) {
    Node node = {NULL, 1};
    ferry_copy *copy = UPLOADED(Node, &node);
    CHECK(REFUSAL(List, &(List){FERRY_DEVICE(copy, &node)}) == FERRY_E_POINTER);
    CHECK_SAYS("List.head");
    CHECK_SAYS("device");
    CHECK_SAYS("FERRY_KEEP");
    ferry_free(copy);
}

static void an_unset_output_pointer_suggests_null(void) {
    Grid grid = {0, NULL, wild_pointer()};
    CHECK(REFUSAL(Grid, &grid) == FERRY_E_POINTER);
    CHECK_SAYS("Grid.result");
    CHECK_SAYS("NULL");
    CHECK_SAYS("FERRY_OUT");
}

static void counts_that_are_negative_overflow_or_run_off_are_refused(void) {
    const int64_t counts[] = {-7, INT64_MIN, INT64_MAX, (int64_t)(page_size() / sizeof(int)) + 1};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        const Span span = {counts[i], guarded_page()};
        CHECK(REFUSAL(Span, &span) == FERRY_E_LENGTH);
        CHECK_SAYS("Span.values");
    }
    CHECK(REFUSAL(Span, &((Span){-7, guarded_page()})) == FERRY_E_LENGTH);
    CHECK_SAYS("-7");
}

static void a_hole_in_the_middle_of_an_array_is_found(void) {
    char *pages = mmap(NULL, 3 * page_size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    const Span span = {(int64_t)(3 * page_size() / sizeof(int)), (void *)pages};
    ferry_free(UPLOADED(Span, &span));
    protect_page(pages + page_size(), PROT_NONE);
    CHECK(REFUSAL(Span, &span) == FERRY_E_LENGTH);
}

static void an_unterminated_string_is_refused_without_a_signal_handler(void) {
    struct sigaction before;
    struct sigaction after;
    const Label label = {memset(guarded_page(), 'x', page_size())};
    CHECK(sigaction(SIGSEGV, NULL, &before) == 0);
    CHECK(REFUSAL(Label, &label) == FERRY_E_LENGTH);
    CHECK_SAYS("Label.text");
    CHECK(sigaction(SIGSEGV, NULL, &after) == 0 && after.sa_handler == before.sa_handler);
}

static void an_absurd_length_is_refused_without_memory_to_match(void) {
    Table table = make_table(1, 4);
    ferry_free(UPLOADED(Table, &table));
    const struct rlimit before = cap_memory((size_t)64 << 20);
    const Table absurd_table = {(int64_t)1 << 56, table.rows};
    const Span absurd_span = {(int64_t)1 << 60, table.rows[0].values};
    const ferry_status statuses[] = {REFUSAL(Table, &absurd_table), REFUSAL(Span, &absurd_span)};
    lift_memory_cap(before);
    for (size_t i = 0; i < 2; i++) {
        CHECK(statuses[i] == FERRY_E_LENGTH || statuses[i] == FERRY_E_LIMIT);
    }
    free_table(table);
}

static void the_first_error_is_the_same_at_any_thread_count(void) {
    const unsigned threads[] = {1, 2, 7};
    char first[1024] = "";
    const Table table = make_table(100000, 1);
    for (int64_t i = 33333; i < table.count; i += 1111) {
        table.rows[i].count = -i;
    }
    for (size_t i = 0; i < 3; i++) {
        const ferry_options options =
            on_new_context((ferry_context_options){.threads = threads[i]});
        CHECK(refusal(FERRY_TYPE(Table), &table, &options) == FERRY_E_LENGTH);
        CHECK_SAYS("Table.rows[33333].values");
        CHECK(i == 0 || strcmp(first, ferry_error()) == 0);
        CHECK(snprintf(first, sizeof first, "%s", ferry_error()) > 0);
        ferry_context_destroy(options.context);
    }
    free_table(table);
}

static void a_path_a_million_links_deep_is_shortened(void) {
    const size_t count = SANITIZED ? 100000 : 1000000;
    const List list = {make_chain(count)};
    list.head[count - 1].next = wild_pointer();
    CHECK(REFUSAL(List, &list) == FERRY_E_POINTER);
    CHECK(strlen(ferry_error()) < 500);
    CHECK_SAYS("List.head");
    CHECK_SAYS("is not readable host memory");
    CHECK_SAYS("fixtures.h:");
    free(list.head);
}

typedef Span Contradiction;

FERRY_DESCRIBE(Contradiction, self) {
    FERRY_ARRAY(self->values, self->count);
    FERRY_HOST_ONLY(self->values);
}

typedef Span Stray;
static int *outside_pointer;

FERRY_DESCRIBE(Stray, self) {
    FERRY_ARRAY(outside_pointer, self->count);
}

typedef Pair Unanchored;

FERRY_DESCRIBE(Unanchored, self) {
    FERRY_RELATIVE(self->second.values, self->first.values);
}

static void statements_that_contradict_each_other_are_refused(void) {
    const Span span = {1, &(int){0}};
    CHECK(REFUSAL(Contradiction, &span) == FERRY_E_DESCRIPTION);
    CHECK_SAYS("Contradiction.values");
}

static void a_pointer_outside_the_structure_is_refused(void) {
    static int value;
    outside_pointer = &value;
    CHECK(REFUSAL(Stray, &((Span){1, NULL})) == FERRY_E_DESCRIPTION);
    CHECK_SAYS("outside_pointer");
}

static void a_relative_pointer_needs_a_declared_base(void) {
    int values[2] = {0};
    const Pair pair = {{0, values}, {0, &values[1]}};
    CHECK(REFUSAL(Unanchored, &pair) == FERRY_E_DESCRIPTION);
    CHECK_SAYS("Unanchored.second.values");
}

typedef Span Workspace;

FERRY_DESCRIBE(Workspace, self) {
    FERRY_ARRAY(self->values, self->count, FERRY_SCRATCH);
}

static void a_lack_of_device_memory_says_how_much_was_needed(void) {
    const Span span = {1000000000000, NULL};
    CHECK(REFUSAL(Workspace, &span) == FERRY_E_DEVICE_MEMORY);
    CHECK_SAYS("4000000000");
}

TEST_MAIN(TEST_CASE(a_message_has_the_path_the_cause_and_the_place),
          TEST_CASE(a_path_leads_through_roots_members_and_links),
          TEST_CASE(a_device_address_on_the_host_suggests_keep),
          TEST_CASE(an_unset_output_pointer_suggests_null),
          TEST_CASE(counts_that_are_negative_overflow_or_run_off_are_refused),
          TEST_CASE(a_hole_in_the_middle_of_an_array_is_found),
          TEST_CASE(an_unterminated_string_is_refused_without_a_signal_handler),
          TEST_CASE(an_absurd_length_is_refused_without_memory_to_match),
          TEST_CASE(the_first_error_is_the_same_at_any_thread_count),
          TEST_CASE(a_misaligned_object_is_refused_before_it_is_described),
          TEST_CASE(a_path_a_million_links_deep_is_shortened),
          TEST_CASE(statements_that_contradict_each_other_are_refused),
          TEST_CASE(a_pointer_outside_the_structure_is_refused),
          TEST_CASE(a_relative_pointer_needs_a_declared_base),
          TEST_CASE(a_lack_of_device_memory_says_how_much_was_needed))
