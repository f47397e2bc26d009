/* Messages that are truncated, damaged or not ferry's. */
#include "wire.h"

#include "mpi/checksum.h"

typedef Span Watched;
static int descriptions_run;

FERRY_DESCRIBE(Watched, self) {
    descriptions_run++;
    FERRY_ARRAY(self->values, self->count);
}

static wire intact(void) {
    return record(FERRY_TYPE(Watched), &(Span){3, (int[]){1, 2, 3}});
}

/* Expects a refusal before any description has seen the bytes. */
static void check_refused(const wire *messages, ferry_status status, const char *cause) {
    void *host = NULL;
    size_t count = 0;
    descriptions_run = 0;
    CHECK(replay(messages, NULL, &host, &count, FERRY_TYPE(Watched), NULL) == status);
    CHECK(descriptions_run == 0);
    CHECK_SAYS(cause);
}

static void an_intact_replay_arrives(void) {
    const wire messages = intact();
    void *host = NULL;
    size_t count = 0;
    CHECK_OK(replay(&messages, NULL, &host, &count, FERRY_TYPE(Watched), NULL));
    CHECK(((Span *)host)->values[2] == 3);
    CHECK_OK(FERRY_DESTROY(Watched, host, count, NULL));
}

static void check_each_flip_is_refused(wire *messages, void *start, size_t size) {
    unsigned char *bytes = start;
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        check_refused(messages, FERRY_E_ARGUMENT, "damaged");
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
    }
}

static void every_flipped_bit_is_refused(void) {
    wire messages = intact();
    const size_t start = offsetof(ferry_mpi_envelope, status);
    check_each_flip_is_refused(&messages, (char *)&messages.envelope + start,
                               sizeof messages.envelope - start);
    check_each_flip_is_refused(&messages, messages.piece, messages.sizes[PIECE]);
    check_each_flip_is_refused(&messages, &messages.checksum, sizeof messages.checksum);
}

static void every_other_size_is_refused(void) {
    wire messages = intact();
    for (size_t which = ENVELOPE; which < END; which++) {
        const size_t right = messages.sizes[which];
        /* With less than its magic number, an envelope is any program's message. */
        const size_t least = which == ENVELOPE ? sizeof messages.envelope.magic : 0;
        for (size_t size = least; size < right + 8; size++) {
            messages.sizes[which] = size;
            if (size != right) {
                check_refused(&messages, FERRY_E_ARGUMENT, "truncated or damaged");
            }
        }
        messages.sizes[which] = right;
    }
}

static void another_version_is_named_as_the_cause(void) {
    wire messages = intact();
    messages.envelope.version++;
    messages.sizes[ENVELOPE] += 8;
    check_refused(&messages, FERRY_E_UNSUPPORTED, "another version");
}

static void a_message_of_the_program_is_refused_alone(void) {
    const size_t sizes[] = {0, 4, sizeof(ferry_mpi_envelope), 5000, FERRY_MPI_PIECE_SIZE + 1};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        char *bytes = NEW(char, sizes[i]);
        MPI_Request request;
        MPI_Isend(bytes, (int)sizes[i], MPI_BYTE, rank, TAG, MPI_COMM_WORLD, &request);
        CHECK(failed_receive(FERRY_TYPE(Span), rank, NULL) == FERRY_E_ARGUMENT);
        CHECK_SAYS("not sent by ferry");
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        free(bytes);
    }
}

static void the_checksum_depends_on_order_and_length(void) {
    uint64_t words[32] = {0};
    uint64_t sums[2 * 32];
    for (size_t i = 0; i < 32; i++) {
        sums[i] = ferry_mpi_checksum(0, words, i);
        words[i] = 1;
        sums[32 + i] = ferry_mpi_checksum(0, words, sizeof words);
        words[i] = 0;
    }
    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++) {
        for (size_t k = 0; k < i; k++) {
            CHECK(sums[i] != sums[k]);
        }
    }
    CHECK(ferry_mpi_checksum(ferry_mpi_checksum(0, "a", 1), "b", 1) !=
          ferry_mpi_checksum(ferry_mpi_checksum(0, "b", 1), "a", 1));
}

SUITE(damage, 1, 1, TEST_CASE(an_intact_replay_arrives), TEST_CASE(every_flipped_bit_is_refused),
      TEST_CASE(every_other_size_is_refused), TEST_CASE(another_version_is_named_as_the_cause),
      TEST_CASE(a_message_of_the_program_is_refused_alone),
      TEST_CASE(the_checksum_depends_on_order_and_length));
