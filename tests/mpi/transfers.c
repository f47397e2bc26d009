/* Transfers that succeed. */
#include "suite.h"

#include "mpi/envelope.h"
#include "unit/ration.h"

static void any_rank_can_be_the_root(void) {
    for (int root = 0; root < ranks; root++) {
        broadcast_table(NARROW, root);
    }
}

static void a_broadcast_may_have_many_pieces(void) {
    broadcast_table(WIDE, ranks - 1);
}

typedef struct Mixture {
    Node *ring;
    Pair overlapping;
    Span empty;
    Span absent;
    Label label;
    int *input;
    int *output;
    int *scratch;
    FILE *log;
} Mixture;

FERRY_DESCRIBE(Mixture, self) {
    FERRY_OBJECT(Node, self->ring);
    FERRY_MEMBER(Pair, self->overlapping);
    FERRY_MEMBER(Span, self->empty);
    FERRY_MEMBER(Span, self->absent);
    FERRY_MEMBER(Label, self->label);
    FERRY_ARRAY(self->input, 1, FERRY_IN);
    FERRY_ARRAY(self->output, 1, FERRY_OUT);
    FERRY_ARRAY(self->scratch, 1, FERRY_SCRATCH);
    FERRY_HOST_ONLY(self->log);
}

static Mixture *the_mixture(void) {
    static Node ring[2] = {{&ring[1], 1}, {&ring[0], 2}};
    static int values[6] = {0, 1, 2, 3, 4, 5};
    static Mixture mixture = {.ring = ring,
                              .overlapping = {{3, values}, {3, &values[1]}},
                              .absent = {5, NULL},
                              .label = {"literal"},
                              .input = &values[4],
                              .output = &values[5]};
    mixture.empty.values = wild_pointer();
    mixture.scratch = wild_pointer();
    mixture.log = stderr;
    return &mixture;
}

static void check_received_mixture(const Mixture *mixture) {
    CHECK(mixture->ring->next->key == 2 && mixture->ring->next->next == mixture->ring);
    CHECK(mixture->overlapping.second.values == mixture->overlapping.first.values + 1);
    CHECK(mixture->overlapping.second.values[2] == 3);
    CHECK(mixture->empty.values != NULL && mixture->absent.values == NULL);
    CHECK(strcmp(mixture->label.text, "literal") == 0);
    CHECK(*mixture->input == 4 && *mixture->output == 5);
    CHECK(mixture->scratch == NULL && mixture->log == NULL);
}

static void a_structure_arrives_as_a_download_would(void) {
    ration hooks;
    const ferry_options options = with_ration(&hooks, RATION_CAPACITY);
    Mixture *mixture = the_mixture();
    size_t count = 1;
    CHECK_OK(FERRY_MPI_BCAST(&mixture, &count, Mixture, 0, MPI_COMM_WORLD, &options));
    if (rank != 0) {
        check_received_mixture(mixture);
        CHECK(ration_find(&hooks, mixture->ring->next) < hooks.live);
        CHECK_OK(FERRY_DESTROY(Mixture, mixture, count, &options));
    }
    CHECK(hooks.live == 0);
}

static void every_rank_gets_a_copy_that_it_can_pull_and_push(void) {
    ration hooks;
    const ferry_options options = with_ration(&hooks, 0);
    Mixture *mixture = the_mixture();
    size_t count = 1;
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_MPI_BCAST_UPLOAD(&copy, &mixture, &count, Mixture, 0, MPI_COMM_WORLD, &options));
    CHECK(count == 1 && (mixture == the_mixture()) == (rank == 0));
    CHECK(TRANSLATED(copy, mixture->ring->next) && GET(copy, *mixture->input) == 4);
    CHECK(GET(copy, *mixture->output) == 0 && PEEK(*GET(copy, mixture->scratch)) == 0);
    if (rank != 0) {
        check_received_mixture(mixture);
        SET(copy, *mixture->output, 50);
        CHECK_OK(ferry_pull(copy, 0));
        CHECK(*mixture->output == 50);
        mixture->ring->next = NULL;
        CHECK_OK(ferry_push(copy, 0));
        CHECK(GET(copy, mixture->ring->next) == NULL);
    }
    ferry_free(copy);
}

static void there_may_be_no_root_or_several(void) {
    for (size_t sent = 0; sent < 4; sent++) {
        Label original[3] = {{"a"}, {"b"}, {"c"}};
        Label *labels = original;
        size_t count = rank == 0 ? sent : 99;
        CHECK_OK(FERRY_MPI_BCAST(&labels, &count, Label, 0, MPI_COMM_WORLD, NULL));
        CHECK(count == sent && (sent == 0 || *labels[sent - 1].text == *original[sent - 1].text));
        if (rank != 0) {
            CHECK_OK(FERRY_DESTROY(Label, labels, count, NULL));
        }
    }
}

static void the_null_rank_sends_and_receives_nothing(void) {
    Node *node = wild_pointer();
    size_t count = 99;
    CHECK_OK(FERRY_MPI_SEND(Node, &(Node){0}, 1, MPI_PROC_NULL, TAG, MPI_COMM_WORLD, NULL));
    CHECK_OK(FERRY_MPI_RECV(&node, &count, Node, MPI_PROC_NULL, TAG, MPI_COMM_WORLD, NULL));
    CHECK(node == NULL && count == 0);
}

SUITE(broadcasts, 1, ANY_NUMBER, TEST_CASE(any_rank_can_be_the_root),
      TEST_CASE(a_broadcast_may_have_many_pieces),
      TEST_CASE(a_structure_arrives_as_a_download_would),
      TEST_CASE(every_rank_gets_a_copy_that_it_can_pull_and_push),
      TEST_CASE(there_may_be_no_root_or_several),
      TEST_CASE(the_null_rank_sends_and_receives_nothing));

/* Sends one array from rank 0 to rank 1. Every `stride`th value is set, and checked. */
static void pass_span(size_t length, size_t stride) {
    if (rank == 0) {
        const Span span = {(int64_t)length, NEW(int, length)};
        for (size_t i = (length - 1) % stride; i < length; i += stride) {
            span.values[i] = (int)i;
        }
        CHECK_OK(FERRY_MPI_SEND(Span, &span, 1, 1, TAG, MPI_COMM_WORLD, NULL));
        free(span.values);
    } else if (rank == 1) {
        Span *span = NULL;
        size_t count = 0;
        CHECK_OK(FERRY_MPI_RECV(&span, &count, Span, 0, TAG, MPI_COMM_WORLD, NULL));
        CHECK(span->count == (int64_t)length);
        for (size_t i = (length - 1) % stride; i < length; i += stride) {
            CHECK(span->values[i] == (int)i);
        }
        CHECK_OK(FERRY_DESTROY(Span, span, count, NULL));
    }
}

static void a_structure_may_end_anywhere_around_the_end_of_a_piece(void) {
    const size_t full = FERRY_MPI_PIECE_SIZE / sizeof(int);
    for (size_t length = full - 160; length <= full; length += 16) {
        pass_span(length, 1001);
    }
}

static void a_receive_can_land_on_the_device(void) {
    if (rank == 0) {
        send_table(WIDE, 1, TAG);
    } else if (rank == 1) {
        ferry_copy *copy = NULL;
        Table *table = NULL;
        size_t count = 0;
        CHECK_OK(FERRY_MPI_RECV_UPLOAD(&copy, &table, &count, Table, 0, TAG, MPI_COMM_WORLD, NULL));
        CHECK(PEEK(GET(copy, table->rows[ROWS - 1].values)[WIDE - 1]) == ROWS + WIDE - 2);
        table->rows[3].values[0] = -1;
        CHECK_OK(ferry_pull(copy, 0));
        check_table(table, WIDE);
        ferry_free(copy);
    }
}

static void only_sends_cross_an_intercommunicator(void) {
    MPI_Comm half;
    MPI_Comm between;
    Label *label = &(Label){"across"};
    size_t count = 1;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, TAG, &between);
    CHECK(FERRY_MPI_BCAST(&label, &count, Label, 0, between, NULL) == FERRY_E_UNSUPPORTED);
    if (rank == 0) {
        CHECK_OK(FERRY_MPI_SEND(Label, label, 1, 0, TAG, between, NULL));
    } else if (rank == 1) {
        CHECK_OK(FERRY_MPI_RECV(&label, &count, Label, 0, TAG, between, NULL));
        CHECK(strcmp(label->text, "across") == 0);
        CHECK_OK(FERRY_DESTROY(Label, label, count, NULL));
    }
    MPI_Comm_free(&between);
    MPI_Comm_free(&half);
}

SUITE(sends, 2, ANY_NUMBER, TEST_CASE(a_structure_may_end_anywhere_around_the_end_of_a_piece),
      TEST_CASE(a_receive_can_land_on_the_device),
      TEST_CASE(only_sends_cross_an_intercommunicator));

/* It takes 9 GiB of memory, and runs only when it is named. Above 4 GiB, no offset fits 32 bits. */
static void above_4_gib(void) {
    const size_t length = ((size_t)1 << 30) + 12345;
    const struct rlimit before =
        cap_memory((rank == 0 ? 1U : 3U) * length * sizeof(int) + ((size_t)512 << 20));
    pass_span(length, 100003);
    lift_memory_cap(before);
}

SUITE(huge, 2, ANY_NUMBER, TEST_CASE(above_4_gib));
