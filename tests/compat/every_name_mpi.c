/* The names of <ferry/mpi.h> in release 0.1. Building this is the check; tests/mpi runs them. */
#include "keeps.h"

#include <ferry/mpi.h>

KEEPS_TYPE(ferry_mpi_send, ferry_status(const ferry_type *, const void *, size_t, int, int,
                                        MPI_Comm, const ferry_options *));
KEEPS_TYPE(ferry_mpi_recv, ferry_status(void **, size_t *, const ferry_type *, int, int, MPI_Comm,
                                        const ferry_options *));
KEEPS_TYPE(ferry_mpi_bcast, ferry_status(void **, size_t *, const ferry_type *, int, MPI_Comm,
                                         const ferry_options *));
KEEPS_TYPE(ferry_mpi_recv_upload, ferry_status(ferry_copy **, void **, size_t *, const ferry_type *,
                                               int, int, MPI_Comm, const ferry_options *));
KEEPS_TYPE(ferry_mpi_bcast_upload,
           ferry_status(ferry_copy **, void **, size_t *, const ferry_type *, int, MPI_Comm,
                        const ferry_options *));

typedef int Number;

FERRY_DESCRIBE(Number, self) {}

int main(void) {
    Number *host = NULL;
    size_t count = 0;
    ferry_copy *copy = NULL;
    FERRY_MUST(FERRY_MPI_SEND(Number, host, count, 1, 0, MPI_COMM_WORLD, NULL));
    FERRY_MUST(FERRY_MPI_RECV(&host, &count, Number, 1, 0, MPI_COMM_WORLD, NULL));
    FERRY_MUST(FERRY_MPI_BCAST(&host, &count, Number, 0, MPI_COMM_WORLD, NULL));
    FERRY_MUST(FERRY_MPI_RECV_UPLOAD(&copy, &host, &count, Number, 1, 0, MPI_COMM_WORLD, NULL));
    FERRY_MUST(FERRY_MPI_BCAST_UPLOAD(&copy, &host, &count, Number, 0, MPI_COMM_WORLD, NULL));
    return 0;
}
