/* A host copy of one large device allocation, filled in as it is asked for. Threads may share it.
 */
#ifndef FERRY_TRANSFER_MIRROR_H
#define FERRY_TRANSFER_MIRROR_H

#include "transfer/link.h"
#include "walk/source.h"

#define FERRY_MIRROR_PAGE (64 * FERRY_KIB)

typedef struct ferry_mirror ferry_mirror;

/* NULL, with the message set, if there is no memory. */
ferry_mirror *ferry_mirror_create(ferry_link *link, ferry_span span);
void ferry_mirror_free(ferry_mirror *mirror);

/* Sets the view's bytes and size, for a wish that starts and, unless it is a string, ends within
 * the span. A string without a terminator gets the size 0. */
ferry_status ferry_mirror_view(ferry_mirror *mirror, const ferry_wish *wish, ferry_view *view);

#endif
