#include "wire.h"

#include "mpi/checksum.h"

wire record(const ferry_type *type, const void *host) {
    wire messages = {0};
    ferry_flat_ *flat = NULL;
    ferry_flat_header_ header;
    CHECK_OK(ferry_flat_open_(&flat, &header, type, host, 1, NULL));
    CHECK(header.size < PIECE_ROOM);
    ferry_flat_pack_(flat, 0, header.size, messages.piece);
    ferry_flat_close_(flat);
    ferry_mpi_envelope_announce(&messages.envelope, type, &header);
    messages.sizes[ENVELOPE] = sizeof messages.envelope;
    messages.sizes[PIECE] = header.size;
    messages.sizes[CHECKSUM] = sizeof messages.checksum;
    reseal(&messages);
    return messages;
}

void reseal(wire *messages) {
    ferry_mpi_envelope_seal(&messages->envelope);
    messages->checksum = ferry_mpi_checksum(0, messages->piece, messages->sizes[PIECE]);
}

ferry_status replay(const wire *messages, ferry_copy **copy, void **host, size_t *count,
                    const ferry_type *type, const ferry_options *options) {
    const void *bytes[MESSAGES] = {&messages->envelope, messages->piece, &messages->checksum, NULL};
    MPI_Request requests[MESSAGES];
    MPI_Status ends[MESSAGES];
    for (size_t i = 0; i < MESSAGES; i++) {
        const int to = messages->sizes[i] > 0 || i == END ? rank : MPI_PROC_NULL;
        MPI_Isend(bytes[i], (int)messages->sizes[i], MPI_BYTE, to, TAG, MPI_COMM_WORLD,
                  &requests[i]);
    }
    const ferry_status status =
        copy != NULL
            ? ferry_mpi_recv_upload(copy, host, count, type, rank, TAG, MPI_COMM_WORLD, options)
            : ferry_mpi_recv(host, count, type, rank, TAG, MPI_COMM_WORLD, options);
    check_no_message_is_left();
    MPI_Waitall(MESSAGES, requests, ends);
    CHECK(status == FERRY_OK || (*host == NULL && *count == 0 && (copy == NULL || *copy == NULL)));
    return status;
}
