/* Gives each segment of a device shape its host address. */
#ifndef FERRY_TRANSFER_LODGING_H
#define FERRY_TRANSFER_LODGING_H

#include "transfer/lodger.h"

/* Where a segment from the device lies on the host. */
typedef unsigned char ferry_tenancy;
enum { FERRY_IN_OLD_MEMORY, FERRY_OPENS_NEW_BLOCK, FERRY_IN_NEW_BLOCK };

/* The address is that of `old`, which may be NULL, or one in a new block. The caller releases
 * `tenancies`, which has an entry for each segment. */
ferry_status ferry_lodge(ferry_shape *found, const ferry_shape *old, const ferry_options *options,
                         unsigned threads, ferry_tenancy **tenancies);

/* Releases the new blocks, also those of a ferry_lodge that failed. */
void ferry_unlodge(const ferry_shape *found, const ferry_tenancy *tenancies,
                   const ferry_options *options);

#endif
