#ifndef FERRY_INSPECT_SITE_H
#define FERRY_INSPECT_SITE_H

#include <ferry/walk.h>
#include <stdbool.h>

/* Whether the statement is about bytes that lie at its place, and not about a pointer there. */
static inline bool ferry_is_embedded(const ferry_site *site) {
    return site->statement == FERRY_STATEMENT_MEMBER || site->statement == FERRY_STATEMENT_TAIL;
}

#endif
