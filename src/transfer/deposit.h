/* Writes what a walk of a source found to its place on the host. */
#ifndef FERRY_TRANSFER_DEPOSIT_H
#define FERRY_TRANSFER_DEPOSIT_H

#include "base/access.h"
#include "transfer/lodging.h"

/* For a shape that is lodged and resolved: copies the fetched bytes, and sets the pointers and
 * pitches. It skips read-only memory, and fails only if it cannot tell which that is. */
ferry_status ferry_deposit(const ferry_shape *found, const ferry_tenancy *tenancies,
                           ferry_access *access, unsigned threads);

#endif
