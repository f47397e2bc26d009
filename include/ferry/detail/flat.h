/* Internal: a structure as one run of bytes. libferry_mpi of the same release is its only user. */
#ifndef FERRY_DETAIL_FLAT_H
#define FERRY_DETAIL_FLAT_H

#include <ferry/ferry.h>

FERRY_BEGIN_C_

/* What a receiver needs beside the bytes. */
typedef struct ferry_flat_header_ {
    uint64_t size;      /* of the bytes */
    uint64_t root;      /* the first object's offset */
    uint64_t count;     /* of root objects */
    uint64_t alignment; /* that the bytes need in memory */
    uint64_t signature; /* of the sizes and pointer offsets that the descriptions met */
} ferry_flat_header_;

typedef struct ferry_flat_ ferry_flat_;

/* Walks and lays out a host structure, which must not change until ferry_flat_close_. No device. */
FERRY_CALL_ ferry_flat_open_(ferry_flat_ **flat, ferry_flat_header_ *header, const ferry_type *type,
                             const void *host, size_t count, const ferry_options *options);

/* Writes the bytes from `offset` on, on several threads where that pays. */
FERRY_API_ void ferry_flat_pack_(const ferry_flat_ *flat, uint64_t offset, size_t size,
                                 void *bytes);

FERRY_API_ void ferry_flat_close_(ferry_flat_ *flat);

/* Checks the header and gives room for its bytes, to be released by ferry_flat_release_. */
FERRY_CALL_ ferry_flat_reserve_(void **bytes, const ferry_flat_header_ *header,
                                const ferry_options *options);
FERRY_API_ void ferry_flat_release_(void *bytes);

/* Builds a host structure as a download does. It trusts no byte, and leaves `bytes` the caller's.
 */
FERRY_CALL_ ferry_flat_build_(void **host, const ferry_type *type, const ferry_flat_header_ *header,
                              const void *bytes, const ferry_options *options);

/* Checks the bytes likewise, turns them into a host structure where they lie, and uploads that. On
 * success the copy owns `bytes`, and *host, the root among them, lives as long as it does. */
FERRY_CALL_ ferry_flat_upload_(ferry_copy **copy, void **host, const ferry_type *type,
                               const ferry_flat_header_ *header, void *bytes,
                               const ferry_options *options);

/* Sets the calling thread's ferry_error() and gives `status` back. */
FERRY_API_ ferry_status ferry_flat_fail_(ferry_status status, const char *message);

FERRY_END_C_

#endif
