/* One rank fails, and none hangs. */
#include "suite.h"

#include "unit/ration.h"

static void ranks_tags_and_communicators_are_checked(void) {
    Node node = {NULL, 1};
    Node *host = &node;
    size_t count = 1;
    MPI_Comm world = MPI_COMM_WORLD;
    CHECK(FERRY_MPI_SEND(Node, host, 1, ranks, TAG, world, NULL) == FERRY_E_ARGUMENT);
    CHECK_SAYS("no rank");
    CHECK(FERRY_MPI_SEND(Node, host, 1, MPI_ANY_SOURCE, TAG, world, NULL) == FERRY_E_ARGUMENT);
    CHECK(FERRY_MPI_SEND(Node, host, 1, 0, MPI_ANY_TAG, world, NULL) == FERRY_E_ARGUMENT);
    CHECK_SAYS("tag");
    CHECK(FERRY_MPI_SEND(Node, host, 1, 0, TAG, MPI_COMM_NULL, NULL) == FERRY_E_ARGUMENT);
    CHECK(FERRY_MPI_BCAST(&host, &count, Node, ranks, world, NULL) == FERRY_E_ARGUMENT);
    CHECK(FERRY_MPI_BCAST(&host, &count, Node, MPI_PROC_NULL, world, NULL) == FERRY_E_ARGUMENT);
    CHECK(failed_receive(FERRY_TYPE(Node), ranks, NULL) == FERRY_E_ARGUMENT);
}

static void a_null_argument_on_one_rank_fails_a_broadcast_on_all(void) {
    for (int careless = 0; careless < ranks; careless++) {
        Node *host = &(Node){NULL, 1};
        size_t count = 1;
        ferry_copy *copy = wild_pointer();
        CHECK(FERRY_MPI_BCAST_UPLOAD(&copy, &host, rank == careless ? NULL : &count, Node, 0,
                                     MPI_COMM_WORLD, NULL) == FERRY_E_ARGUMENT);
        CHECK_SAYS("is NULL");
        CHECK(copy == NULL);
    }
}

/* Broadcasts rank 0's `original`, expects a failure that leaves nothing, and gives its status. */
static ferry_status failed_broadcast(const ferry_type *type, void *original, bool on_device,
                                     const ferry_options *options) {
    void *host = original;
    size_t count = 1;
    ferry_copy *copy = NULL;
    const ferry_status status =
        on_device ? ferry_mpi_bcast_upload(&copy, &host, &count, type, 0, MPI_COMM_WORLD, options)
                  : ferry_mpi_bcast(&host, &count, type, 0, MPI_COMM_WORLD, options);
    CHECK(status != FERRY_OK && copy == NULL);
    CHECK(rank == 0 ? host == original && count == 1 : host == NULL && count == 0);
    return status;
}

static void every_rank_learns_why_the_root_was_refused(void) {
    Span span = {-1, &(int){0}};
    CHECK(failed_broadcast(FERRY_TYPE(Span), &span, false, NULL) == FERRY_E_LENGTH);
    CHECK_SAYS("Span.values");
    CHECK(rank == 0 || strstr(ferry_error(), "rank 0") != NULL);
}

SUITE(wrong_calls, 1, ANY_NUMBER, TEST_CASE(ranks_tags_and_communicators_are_checked),
      TEST_CASE(a_null_argument_on_one_rank_fails_a_broadcast_on_all),
      TEST_CASE(every_rank_learns_why_the_root_was_refused));

static bool is_last(void) {
    return rank == ranks - 1;
}

static void a_receiver_learns_why_its_sender_was_refused(void) {
    if (rank == 0) {
        const List list = {wild_pointer()};
        CHECK(FERRY_MPI_SEND(List, &list, 1, 1, TAG, MPI_COMM_WORLD, NULL) == FERRY_E_POINTER);
        CHECK(ferry_mpi_send(NULL, &list, 1, 1, TAG, MPI_COMM_WORLD, NULL) == FERRY_E_ARGUMENT);
    } else if (rank == 1) {
        CHECK(failed_receive(FERRY_TYPE(List), 0, NULL) == FERRY_E_POINTER);
        CHECK_SAYS("rank 0 could not send: List.head");
        CHECK(failed_receive(FERRY_TYPE(List), 0, NULL) == FERRY_E_ARGUMENT);
    }
}

static void a_receiver_that_fails_lets_its_sender_finish(void) {
    if (rank == 0) {
        send_table(WIDE, 1, TAG);
        send_table(WIDE / 4, 1, TAG);
        send_table(NARROW, 1, TAG);
        send_table(NARROW, 1, TAG);
    } else if (rank == 1) {
        ration hooks;
        const ferry_options options = with_ration(&hooks, 5);
        CHECK(failed_receive(FERRY_TYPE(Span), 0, NULL) == FERRY_E_DESCRIPTION);
        CHECK_SAYS("rank 0 sent the type Table, but this rank expects the type Span");
        CHECK(failed_receive(NULL, 0, NULL) == FERRY_E_ARGUMENT);
        CHECK(failed_receive(FERRY_TYPE(Table), 0, &options) == FERRY_E_HOST_MEMORY);
        CHECK(hooks.live == 0);
        receive_table(NARROW, 0, TAG);
    }
}

/* Node as other builds might have it. */
typedef struct LongerNode {
    struct LongerNode *next;
    int64_t keys[2];
} LongerNode;

typedef struct ReorderedNode {
    int64_t key;
    struct ReorderedNode *next;
} ReorderedNode;

FERRY_DESCRIBE(LongerNode, self) {
    FERRY_OBJECT(LongerNode, self->next);
}

FERRY_DESCRIBE(ReorderedNode, self) {
    FERRY_OBJECT(ReorderedNode, self->next);
}

static void another_layout_is_named_as_the_cause(void) {
    const ferry_type *const others[] = {FERRY_TYPE(LongerNode), FERRY_TYPE(ReorderedNode)};
    /* With the key 0 the wrong member reads as NULL, and with 12345 as a wild pointer. */
    for (int64_t key = 0; key <= 12345; key += 12345) {
        for (size_t i = 0; i < 4; i++) {
            ferry_type type = is_last() ? *others[i % 2] : *FERRY_TYPE(Node);
            type.name = "Node";
            const bool strays = key != 0 && i % 2 == 1;
            CHECK(failed_broadcast(&type, &(Node){NULL, key}, i >= 2, NULL) ==
                  (strays ? FERRY_E_POINTER : FERRY_E_DESCRIPTION));
            CHECK_SAYS(strays ? "all ranks need the same structs" : "layout");
        }
    }
}

static void a_rank_whose_hook_runs_dry_fails_the_broadcast_on_all(void) {
    ration hooks;
    const ferry_options options = with_ration(&hooks, is_last() ? 5 : RATION_CAPACITY);
    Table table = make_table(ROWS, NARROW);
    CHECK(failed_broadcast(FERRY_TYPE(Table), &table, false, &options) == FERRY_E_HOST_MEMORY);
    CHECK(hooks.live == 0);
    CHECK(is_last() || strstr(ferry_error(), "the broadcast failed on rank") != NULL);
    free_table(table);
}

static void a_limit_on_any_rank_fails_the_broadcast_on_all(void) {
    Table table = make_table(ROWS, NARROW);
    for (int limited = 0; limited < ranks; limited++) {
        const ferry_options options =
            on_new_context((ferry_context_options){.max_bytes = rank == limited ? 100 : 0});
        CHECK(failed_broadcast(FERRY_TYPE(Table), &table, true, &options) == FERRY_E_LIMIT);
        ferry_context_destroy(options.context);
    }
    free_table(table);
}

typedef Span Workspace;

FERRY_DESCRIBE(Workspace, self) {
    FERRY_ARRAY(self->values, *(const int64_t *)FERRY_USER(), FERRY_SCRATCH);
}

static void a_full_device_on_any_rank_fails_the_broadcast_on_all(void) {
    for (int full = 0; full < ranks; full++) {
        int64_t count = rank == full ? (int64_t)1 << 40 : 1;
        ferry_options options = FERRY_OPTIONS_INIT;
        options.user = &count;
        CHECK(failed_broadcast(FERRY_TYPE(Workspace), &(Span){0, NULL}, true, &options) ==
              FERRY_E_DEVICE_MEMORY);
    }
}

static void a_rank_without_room_for_the_message_lets_the_others_return(void) {
    const size_t length = (size_t)32 << 20;
    Span span = {(int64_t)length, NEW(int, rank == 0 ? length : 1)};
    const struct rlimit before = cap_memory(is_last() ? (size_t)16 << 20 : (size_t)1 << 30);
    CHECK(failed_broadcast(FERRY_TYPE(Span), &span, false, NULL) == FERRY_E_HOST_MEMORY);
    if (rank == 0) {
        CHECK_OK(FERRY_MPI_SEND(Span, &span, 1, ranks - 1, TAG, MPI_COMM_WORLD, NULL));
    } else if (is_last()) {
        CHECK(failed_receive(FERRY_TYPE(Span), 0, NULL) == FERRY_E_HOST_MEMORY);
    }
    lift_memory_cap(before);
    free(span.values);
}

SUITE(failures, 2, ANY_NUMBER, TEST_CASE(a_receiver_learns_why_its_sender_was_refused),
      TEST_CASE(a_receiver_that_fails_lets_its_sender_finish),
      TEST_CASE(another_layout_is_named_as_the_cause),
      TEST_CASE(a_rank_whose_hook_runs_dry_fails_the_broadcast_on_all),
      TEST_CASE(a_limit_on_any_rank_fails_the_broadcast_on_all),
      TEST_CASE(a_full_device_on_any_rank_fails_the_broadcast_on_all));

/* A sanitizer ends the process when an allocation fails. */
SUITE(starvation, SANITIZED ? ANY_NUMBER : 2, ANY_NUMBER,
      TEST_CASE(a_rank_without_room_for_the_message_lets_the_others_return));
