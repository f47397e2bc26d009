#include "departure.h"

#include "checksum.h"
#include "failure.h"

#include <stdlib.h>

enum { RING_PIECES = 3, RING_SIZE = RING_PIECES * FERRY_MPI_PIECE_SIZE };

static ferry_status prepare(ferry_mpi_departure *departure, const ferry_type *type,
                            const void *host, size_t count, const ferry_options *options) {
    ferry_flat_header_ header;
    FERRY_TRY(ferry_flat_open_(&departure->flat, &header, type, host, count, options));
    const size_t room = header.size < RING_SIZE ? (size_t)header.size : RING_SIZE;
    departure->ring = malloc(room);
    if (departure->ring == NULL && room > 0) {
        return ferry_mpi_out_of_memory(room);
    }
    ferry_mpi_envelope_announce(&departure->envelope, type, &header);
    return FERRY_OK;
}

ferry_status ferry_mpi_departure_open(ferry_mpi_departure *departure, const ferry_type *type,
                                      const void *host, size_t count,
                                      const ferry_options *options) {
    const ferry_status status = prepare(departure, type, host, count, options);
    if (status != FERRY_OK) {
        ferry_mpi_envelope_refuse(&departure->envelope, status);
    }
    return status;
}

static ferry_status send_pieces(ferry_mpi_departure *departure, const ferry_mpi_channel *channel,
                                MPI_Request requests[RING_PIECES], uint64_t *checksum) {
    const uint64_t total = departure->envelope.header.size;
    for (uint64_t offset = 0; offset < total; offset += FERRY_MPI_PIECE_SIZE) {
        const size_t size = ferry_mpi_piece_size(total, offset);
        unsigned char *piece = departure->ring + offset % RING_SIZE;
        MPI_Request *request = &requests[offset / FERRY_MPI_PIECE_SIZE % RING_PIECES];
        FERRY_MPI_TRY(MPI_Wait(request, MPI_STATUS_IGNORE));
        ferry_flat_pack_(departure->flat, offset, size, piece);
        FERRY_TRY(ferry_mpi_channel_start_send(channel, piece, size, request));
        *checksum = ferry_mpi_checksum(*checksum, piece, size);
    }
    return FERRY_OK;
}

ferry_status ferry_mpi_departure_stream(ferry_mpi_departure *departure,
                                        const ferry_mpi_channel *channel) {
    MPI_Request requests[RING_PIECES];
    MPI_Status ends[RING_PIECES];
    uint64_t checksum = 0;
    for (size_t i = 0; i < RING_PIECES; i++) {
        requests[i] = MPI_REQUEST_NULL;
    }
    const ferry_status status = send_pieces(departure, channel, requests, &checksum);
    /* Also after a failure, MPI must be done with the ring before it is freed. */
    FERRY_MPI_TRY(MPI_Waitall(RING_PIECES, requests, ends));
    FERRY_TRY(status);
    return ferry_mpi_channel_send(channel, &checksum, sizeof checksum);
}

void ferry_mpi_departure_close(ferry_mpi_departure *departure) {
    ferry_flat_close_(departure->flat);
    free(departure->ring);
}
