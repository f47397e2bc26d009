/* Scattered moves of one kind on the calling thread, with a round trip for each stage of them. */
#ifndef FERRY_TRANSFER_BATCH_H
#define FERRY_TRANSFER_BATCH_H

#include "base/list.h"
#include "transfer/link.h"

/* A FERRY_MOVE_STRING must not be cut, so it is never longer than this. */
#define FERRY_LONGEST_STRING_MOVE (FERRY_SMALL_STAGE / 2)

/* Set `link`, `kind` and perhaps `is_large`, and leave the rest zero. */
typedef struct ferry_batch {
    ferry_link *link;
    ferry_move_kind kind;
    bool is_large;
    ferry_stage *stage;
    size_t count;
    size_t used;
    FERRY_LIST(unsigned char *) destinations; /* of the moves down */
    ferry_status status;                      /* after a failure it ignores further moves */
} ferry_batch;

/* The host side is any memory. What goes up is read at once; what comes down is there at the end.
 */
void ferry_batch_add(ferry_batch *batch, ferry_move move);

/* Finishes all moves and gives the first failure. */
ferry_status ferry_batch_end(ferry_batch *batch);

/* A batch of one move. */
ferry_status ferry_move_once(ferry_link *link, ferry_move_kind kind, ferry_move move);

#endif
