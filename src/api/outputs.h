#ifndef FERRY_API_OUTPUTS_H
#define FERRY_API_OUTPUTS_H

#include "api/call.h"

/* Before a pull: gives each FERRY_OUT that was NULL its host memory, which makes it an ordinary
 * part of the copy. `blocks` gets the new segments, with `target` at the place of their pointer,
 * and the caller frees it. A failure changes nothing. */
ferry_status ferry_allocate_outputs(ferry_call *call, ferry_map *blocks);

/* After the pull's walk: releases those of them that the user never got to see, because a kernel
 * had dropped the pointer. */
void ferry_release_unseen_outputs(const ferry_copy *copy, const ferry_map *blocks);

#endif
