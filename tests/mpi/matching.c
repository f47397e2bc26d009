/* ferry's messages among the program's own. */
#include "suite.h"

static void send_number(int number, int to, int tag) {
    MPI_Send(&number, 1, MPI_INT, to, tag, MPI_COMM_WORLD);
}

/* Expects that the receive into `number` is still pending, and that a message of its own ends it.
 */
static void check_still_pending(MPI_Request *request, const int *number, int tag) {
    int done = 0;
    MPI_Test(request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    send_number(42, rank, tag);
    MPI_Wait(request, MPI_STATUS_IGNORE);
    CHECK(*number == 42);
}

static void several_senders_at_once_stay_apart(void) {
    if (rank != 0) {
        send_table(WIDE / 2 + rank, 0, rank % 2);
        send_table(NARROW + rank, 0, rank % 2);
        return;
    }
    int *seen = NEW(int, (size_t)ranks);
    for (int i = 0; i < 2 * (ranks - 1); i++) {
        Table *table = NULL;
        size_t count = 0;
        CHECK_OK(FERRY_MPI_RECV(&table, &count, Table, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                                NULL));
        const int width = (int)table->rows[0].count;
        const bool is_first = width > WIDE / 2;
        const int sender = width - (is_first ? WIDE / 2 : NARROW);
        CHECK(sender > 0 && sender < ranks && seen[sender]++ == (is_first ? 0 : 1));
        check_table(table, width);
        CHECK_OK(FERRY_DESTROY(Table, table, count, NULL));
    }
    free(seen);
}

static void a_probe_sees_one_message_and_tells_its_sender(void) {
    if (rank != 0) {
        send_table(NARROW + rank, 0, TAG + rank);
    }
    for (int i = 1; rank == 0 && i < ranks; i++) {
        MPI_Status status;
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        CHECK(status.MPI_TAG == TAG + status.MPI_SOURCE);
        receive_table(NARROW + status.MPI_SOURCE, status.MPI_SOURCE, status.MPI_TAG);
    }
}

static void a_broadcast_passes_receives_that_match_anything(void) {
    MPI_Request request;
    int number = 0;
    MPI_Irecv(&number, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    broadcast_table(WIDE / 4, 0);
    check_still_pending(&request, &number, TAG);
}

static void a_send_passes_every_receive_that_one_message_would_pass(void) {
    MPI_Request requests[2];
    int numbers[2] = {0, 0};
    if (rank == 0) {
        MPI_Irecv(numbers, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests);
        send_table(WIDE, 1, TAG);
        check_still_pending(requests, numbers, TAG);
    } else if (rank == 1) {
        MPI_Irecv(&numbers[0], 1, MPI_INT, MPI_ANY_SOURCE, TAG + 1, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&numbers[1], 1, MPI_INT, rank, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[1]);
        receive_table(WIDE, 0, TAG);
        check_still_pending(&requests[0], &numbers[0], TAG + 1);
        check_still_pending(&requests[1], &numbers[1], TAG);
    }
}

static void wildcards_before_and_after_a_transfer_get_their_own_messages(void) {
    if (rank == 0) {
        send_number(1, 1, TAG);
        send_table(WIDE / 4, 1, TAG);
        send_number(2, 1, TAG);
    } else if (rank == 1) {
        MPI_Request request;
        int before = 0;
        int after = 0;
        MPI_Irecv(&before, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
        receive_table(WIDE / 4, MPI_ANY_SOURCE, MPI_ANY_TAG);
        MPI_Recv(&after, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(before == 1 && after == 2);
    }
}

static void a_duplicate_communicator_shelters_a_send_from_every_receive(void) {
    MPI_Comm shelter;
    MPI_Request request;
    int number = 0;
    MPI_Comm_dup(MPI_COMM_WORLD, &shelter);
    MPI_Irecv(&number, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    if (rank == 0) {
        CHECK_OK(FERRY_MPI_SEND(Node, &(Node){.key = 5}, 1, 1, TAG, shelter, NULL));
    } else if (rank == 1) {
        Node *node = NULL;
        size_t count = 0;
        CHECK_OK(FERRY_MPI_RECV(&node, &count, Node, MPI_ANY_SOURCE, MPI_ANY_TAG, shelter, NULL));
        CHECK(node->key == 5);
        free(node);
    }
    check_still_pending(&request, &number, TAG);
    MPI_Comm_free(&shelter);
}

SUITE(matching, 2, ANY_NUMBER, TEST_CASE(several_senders_at_once_stay_apart),
      TEST_CASE(a_probe_sees_one_message_and_tells_its_sender),
      TEST_CASE(a_broadcast_passes_receives_that_match_anything),
      TEST_CASE(a_send_passes_every_receive_that_one_message_would_pass),
      TEST_CASE(wildcards_before_and_after_a_transfer_get_their_own_messages),
      TEST_CASE(a_duplicate_communicator_shelters_a_send_from_every_receive));
