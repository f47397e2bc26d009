/* For FERRY_NEW_ONLY: the slots that must change in memory that is not sent. */
#ifndef FERRY_API_PATCHES_H
#define FERRY_API_PATCHES_H

#include "api/copy.h"

/* Each has its device address, the width of a slot, and its new bits as `target`. */
typedef FERRY_LIST(ferry_record) ferry_patches;

/* Lists the slots that the host changed, and those whose target moves, wherever kernels have aimed
 * them. It only reads the device. The caller frees the list, whatever the result. */
ferry_status ferry_find_patches(ferry_copy *copy, const ferry_shape *shape, bool does_memory_move,
                                ferry_patches *patches);

ferry_status ferry_send_patches(ferry_link *link, const ferry_patches *patches);

#endif
