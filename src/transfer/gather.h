/* Host copies of small device allocations and of the kernels' heap, where no byte may be read that
 * nobody asked for. Wishes pile up and are fetched in one batch.
 *
 * Threads may read it together, and only one that walks alone adds to it. */
#ifndef FERRY_TRANSFER_GATHER_H
#define FERRY_TRANSFER_GATHER_H

#include "base/arena.h"
#include "base/list.h"
#include "base/table.h"
#include "transfer/link.h"
#include "walk/source.h"

/* Set `link`, and leave the rest zero. */
typedef struct ferry_gatherer {
    ferry_link *link;
    ferry_table entries;
    ferry_arena arena;
    FERRY_LIST(struct ferry_gathered *) pending;
} ferry_gatherer;

/* As ferry_mirror_view, in a span that is opaque, or else fetched whole. The bytes are NULL while
 * they are pending. */
ferry_status ferry_gather_view(ferry_gatherer *gatherer, ferry_span span, bool is_opaque,
                               const ferry_wish *wish, ferry_view *view);

ferry_status ferry_gather_pending(ferry_gatherer *gatherer);

/* Leaves it empty and usable. */
void ferry_gatherer_clear(ferry_gatherer *gatherer);

#endif
