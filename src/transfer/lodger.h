/* Host memory for the user's data. */
#ifndef FERRY_TRANSFER_LODGER_H
#define FERRY_TRANSFER_LODGER_H

#include "layout/shape.h"

#include <ferry/ferry.h>

/* Allocates through the options' hooks. The host may have freed what does not come back while the
 * copy still knows those addresses, so blocks that land on them are held back until the end. */
typedef struct ferry_lodger {
    const ferry_options *options;
    const ferry_shape *avoided; /* NULL if there is nothing to avoid */
    FERRY_LIST(void *) held;
} ferry_lodger;

/* `copy` may be NULL. */
ferry_lodger ferry_lodger_begin(const ferry_options *options, const ferry_shape *copy);
ferry_status ferry_lodger_take(ferry_lodger *lodger, uint64_t size, uint64_t alignment,
                               uint64_t *block);
void ferry_lodger_end(ferry_lodger *lodger);

/* Whether several threads may take blocks at once. */
static inline bool ferry_lodger_is_shareable(const ferry_lodger *lodger) {
    return lodger->options->allocate == NULL && lodger->avoided == NULL;
}

void ferry_release_user_block(const ferry_options *options, uint64_t block);

/* How far into its block a piece starts, so that what lies in it stays aligned. */
static inline uint64_t ferry_piece_offset(const ferry_record *head) {
    return ferry_start(head) & (ferry_alignment(head) - 1);
}

#endif
