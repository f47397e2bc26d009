/* The same descriptions between MPI ranks, in the optional libferry_mpi (ferry::mpi).
 *
 * The calls block. The sender's structure is only read. What a rank receives is its own, allocated
 * as by FERRY_DOWNLOAD; if the call fails there, *copy and *host are NULL and *count is 0. All
 * ranks run the same build. Only the calls that end in UPLOAD need a device. */
#ifndef FERRY_MPI_H
#define FERRY_MPI_H

#include <ferry/ferry.h>
#include <mpi.h>

FERRY_BEGIN_C_

/* Sends `count` objects and all that they reach. To other receives and to probes this is one
 * message with that tag. Until the call returns, no other thread may send to that rank with that
 * tag. If the structure is refused, the matching receive fails too. */
#define FERRY_MPI_SEND(Type, host, count, rank, tag, comm, options)                                \
    ferry_mpi_send(FERRY_TYPE(Type), FERRY_ROOT_(Type, host), (size_t)(count), (rank), (tag),      \
                   (comm), (options))
FERRY_CALL_ ferry_mpi_send(const ferry_type *type, const void *host, size_t count, int rank,
                           int tag, MPI_Comm comm, const ferry_options *options);

/* Takes MPI_ANY_SOURCE and MPI_ANY_TAG. Until it returns, no other thread may start a receive that
 * matches the same message. One that fails still lets its sender finish. */
#define FERRY_MPI_RECV(host, count, Type, rank, tag, comm, options)                                \
    ferry_mpi_recv(FERRY_DESTINATION_(Type, host), (count), FERRY_TYPE(Type), (rank), (tag),       \
                   (comm), (options))
FERRY_CALL_ ferry_mpi_recv(void **host, size_t *count, const ferry_type *type, int rank, int tag,
                           MPI_Comm comm, const ferry_options *options);

/* A collective: *host and *count are read on the root, and set on the other ranks. It succeeds on
 * all ranks or fails on all. */
#define FERRY_MPI_BCAST(host, count, Type, root, comm, options)                                    \
    ferry_mpi_bcast(FERRY_DESTINATION_(Type, host), (count), FERRY_TYPE(Type), (root), (comm),     \
                    (options))
FERRY_CALL_ ferry_mpi_bcast(void **host, size_t *count, const ferry_type *type, int root,
                            MPI_Comm comm, const ferry_options *options);

/* A receive that lands on the device. The caller owns *copy. *host is the host's side of that copy,
 * for FERRY_DEVICE, pulls and pushes: it lies in one block that ferry_free releases. */
#define FERRY_MPI_RECV_UPLOAD(copy, host, count, Type, rank, tag, comm, options)                   \
    ferry_mpi_recv_upload((copy), FERRY_DESTINATION_(Type, host), (count), FERRY_TYPE(Type),       \
                          (rank), (tag), (comm), (options))
FERRY_CALL_ ferry_mpi_recv_upload(ferry_copy **copy, void **host, size_t *count,
                                  const ferry_type *type, int rank, int tag, MPI_Comm comm,
                                  const ferry_options *options);

/* The same for a broadcast. The root's copy is an upload of its own structure. */
#define FERRY_MPI_BCAST_UPLOAD(copy, host, count, Type, root, comm, options)                       \
    ferry_mpi_bcast_upload((copy), FERRY_DESTINATION_(Type, host), (count), FERRY_TYPE(Type),      \
                           (root), (comm), (options))
FERRY_CALL_ ferry_mpi_bcast_upload(ferry_copy **copy, void **host, size_t *count,
                                   const ferry_type *type, int root, MPI_Comm comm,
                                   const ferry_options *options);

FERRY_END_C_

#endif
