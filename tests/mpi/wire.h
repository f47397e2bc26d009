/* The messages of a transfer of one piece, which a test can alter and then send to itself. */
#ifndef FERRY_TESTS_MPI_WIRE_H
#define FERRY_TESTS_MPI_WIRE_H

#include "suite.h"

#include "mpi/envelope.h"

enum { ENVELOPE, PIECE, CHECKSUM, END, MESSAGES };
enum { PIECE_ROOM = 8192 };

typedef struct wire {
    ferry_mpi_envelope envelope;
    unsigned char piece[PIECE_ROOM];
    uint64_t checksum;
    size_t sizes[MESSAGES]; /* an empty message before END is left out */
} wire;

wire record(const ferry_type *type, const void *host);

/* Makes both checksums right again. */
void reseal(wire *messages);

/* Has the real receiver read the messages, and checks that it took all of them. With a `copy`, the
 * structure lands on the device. */
ferry_status replay(const wire *messages, ferry_copy **copy, void **host, size_t *count,
                    const ferry_type *type, const ferry_options *options);

#endif
