/* The figures in ferry_write_report. */
#include "written.h"

/* Each run of spaces becomes one, so that the columns' widths may change. */
static const char *report_of(ferry_copy *copy) {
    char *text = written(ferry_write_report, copy);
    size_t length = 0;
    for (const char *at = text; *at != '\0'; at++) {
        if (*at != ' ' || at[1] != ' ') {
            text[length++] = *at;
        }
    }
    text[length] = '\0';
    return text;
}

static void check_in_order(const char *text, const char *const *parts) {
    for (const char *at = text; *parts != NULL; parts++) {
        at = strstr(at, *parts);
        if (at == NULL) {
            (void)fprintf(stderr, "no \"%s\" at its place in:\n%s", *parts, text);
            abort();
        }
    }
}

#define CHECK_LINES(copy, ...)                                                                     \
    check_in_order(report_of(copy), (const char *const[]){__VA_ARGS__, NULL})

static void every_kind_of_statement(void) {
    CHECK_LINES(
        uploaded_medley(), "Medley: 2,855 bytes\n",
        " bytes part count null shared direction member\n",
        " 2,400 84.1% 1 0 0 in Medley.block (written.h:", " 200 7.0% 1 0 0 scratch Medley.work",
        " 128 4.5% 1 0 0 both Medley (the root)\n", " 60 2.1% 1 0 0 both Medley.matrix",
        " 28 1.0% 1 0 0 both Span.values", " 20 0.7% 1 0 0 out Medley.result",
        " 11 0.4% 1 0 0 both Word.letters", " 8 0.3% 1 0 0 both Medley.word",
        " 0 0.0% 1 0 0 both Medley.inner", " 0 0.0% 4 1 3 in Medley.rows[i]",
        " 0 0.0% 1 0 0 relative Medley.end", " 0 0.0% 1 0 1 reference Medley.cursor",
        " 0 0.0% 1 1 0 Medley.nothing", " 0 0.0% 1 0 0 host only Medley.handle");
}

static void a_cycle_counts_each_byte_once(void) {
    Node *nodes = make_chain(1000);
    nodes[999].next = nodes;
    ferry_copy *copy = UPLOADED(Node, nodes);
    CHECK(ferry_measure(copy, FERRY_METRIC_PAYLOAD_BYTES) == 16000);
    CHECK_LINES(copy, "Node: 16,000 bytes\n", " 15,984 99.9% 1,000 0 1 both Node.next");
    free(nodes);
}

typedef Pair Unequal;

FERRY_DESCRIBE(Unequal, self) {
    FERRY_MEMBER(Span, self->first, FERRY_IN);
    FERRY_MEMBER(Span, self->second);
}

static void partial_overlap_in_two_directions(void) {
    int values[12] = {0};
    const Pair pair = {{8, values}, {8, values + 4}};
    CHECK_LINES(UPLOADED(Unequal, &pair), " 48 60.0% 2 0 1 mixed Span.values");
}

typedef struct Fork {
    Node *ways[2];
} Fork;

FERRY_DESCRIBE(Fork, self) {
    FERRY_OBJECT(Node, self->ways[0], FERRY_IN);
    FERRY_OBJECT(Node, self->ways[1]);
}

static void objects_that_are_described_twice_count_once(void) {
    Node *nodes = make_chain(10);
    const Fork both = {{nodes, nodes}};
    CHECK_LINES(UPLOADED(Fork, &both), "Fork: 176 bytes\n", " 144 81.8% 10 1 0 mixed Node.next");
    CHECK(strstr(written(ferry_write_dot, UPLOADED(Fork, &both)), ">10 &#215; 16 bytes") != NULL);
    free(nodes);
}

static void a_base_is_not_counted(void) {
    Node *nodes = make_chain(10);
    const List list = {nodes};
    ferry_options options = FERRY_OPTIONS_INIT;
    ferry_copy *base = UPLOADED(Node, nodes);
    options.base = base;
    CHECK_LINES(uploaded(FERRY_TYPE(List), &list, &options), "List: 8 bytes\n", "List.head",
                "1 in the base\n");
    ferry_free(base);
    free(nodes);
}

static void cut_after_two(void *head) {
    ((Node *)head)->next->next = NULL;
}

static void it_shows_the_device(void) {
    Node *nodes = make_chain(10);
    ferry_copy *copy = UPLOADED(Node, nodes);
    CHECK_OK(ferry_sim_launch(cut_after_two, FERRY_DEVICE(copy, nodes)));
    CHECK_LINES(copy, "Node: 32 bytes\n");
    CHECK(nodes[1].next == &nodes[2]);
    free(nodes);
}

static void an_empty_copy(void) {
    const Node node = {NULL, 0};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Node, &node, 0, NULL));
    CHECK_OK(ferry_verify(copy));
    CHECK(strcmp(report_of(copy), "Node: 0 bytes\n") == 0);
}

static void bad_files(void) {
    check_bad_files(ferry_write_report);
}

TEST_MAIN(TEST_CASE(every_kind_of_statement), TEST_CASE(a_cycle_counts_each_byte_once),
          TEST_CASE(partial_overlap_in_two_directions),
          TEST_CASE(objects_that_are_described_twice_count_once), TEST_CASE(a_base_is_not_counted),
          TEST_CASE(it_shows_the_device), TEST_CASE(an_empty_copy), TEST_CASE(bad_files))
