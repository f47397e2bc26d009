/* A checksum against accidents, at the speed of memory. It does not resist forgery. */
#ifndef FERRY_MPI_CHECKSUM_H
#define FERRY_MPI_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Continues from `before`, the result for the earlier pieces or 0. A change that stays within one
 * 8-byte word always changes the result. */
uint64_t ferry_mpi_checksum(uint64_t before, const void *bytes, size_t size);

#endif
