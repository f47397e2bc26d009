/* Decides whether the words that nobody declared hold a forgotten pointer.
 *
 * One word cannot tell: padding, an inactive member of a union or two integers may look like an
 * address. So the words at one offset of one type vote. A pointer holds an address in most objects
 * where it is not NULL, and a look-alike in few. */
#ifndef FERRY_INSPECT_POLL_H
#define FERRY_INSPECT_POLL_H

#include "base/access.h"
#include "inspect/marks.h"

/* Elements that may hold pointers: an object, a member, a tail or an array. */
typedef struct ferry_stretch {
    uint64_t start;
    uint64_t size;
    const unsigned char *bytes;
    const void *origin; /* the type of an object or member, and otherwise the site */
    uint64_t element_size;
    uint64_t ordinal; /* in the order of the walk */
    bool is_described;
} ferry_stretch;

/* Zero is an empty poll. */
typedef struct ferry_poll {
    FERRY_LIST(ferry_stretch) stretches;
    ferry_marks declared; /* words */
    ferry_table tallies;  /* by origin and offset */
    ferry_arena arena;
} ferry_poll;

typedef struct ferry_suspect {
    uint64_t ordinal;  /* of its stretch */
    uint64_t position; /* in that stretch */
    uint64_t value;    /* 0 if there is no suspect */
} ferry_suspect;

/* False, with the message set, if there is no memory. */
bool ferry_poll_declare(ferry_poll *poll, uint64_t place, uint64_t width);

/* Gives the suspect that the walk met first. */
ferry_status ferry_poll_decide(ferry_poll *poll, ferry_access *access, ferry_suspect *suspect);

void ferry_poll_free(ferry_poll *poll);

#endif
