/* A structure with all that repeats folded together: one family for each type, and one entry for
 * each statement. Its size follows the descriptions, not the data. */
#ifndef FERRY_INSPECT_OUTLINE_H
#define FERRY_INSPECT_OUTLINE_H

#include "base/arena.h"
#include "base/table.h"
#include "inspect/text.h"
#include "walk/walk.h"

enum { FERRY_SAMPLES = 3, FERRY_SAMPLE_SIZE = 32 };

typedef enum ferry_way {
    FERRY_WAY_NONE, /* the statement has no target */
    FERRY_WAY_IN,
    FERRY_WAY_OUT,
    FERRY_WAY_BOTH,
    FERRY_WAY_SCRATCH,
    FERRY_WAY_MIXED /* it differs from object to object */
} ferry_way;

typedef struct ferry_family {
    const ferry_type *type;
    const struct ferry_family *parent; /* whose statement led to it first */
    size_t number;
    uint64_t count; /* of objects and embedded members */
} ferry_family;

typedef struct ferry_entry {
    const ferry_site *site;     /* NULL for the root */
    const ferry_family *holder; /* for the root, its own */
    const ferry_family *target; /* NULL unless it led to objects */
    size_t number;
    ferry_way way;
    uint64_t count;   /* places that it declared, at which */
    uint64_t nulls;   /* the pointer was NULL, */
    uint64_t in_base; /* led into options.base, */
    uint64_t shared;  /* or into memory that is counted elsewhere */
    uint64_t blocks;  /* targets that added to its bytes */
    uint64_t bytes;   /* each byte of the structure counts for one entry */
    size_t sample_count;
    char samples[FERRY_SAMPLES][FERRY_SAMPLE_SIZE]; /* how its first strings begin */
} ferry_entry;

/* Pointers of one entry, without a type, that lead into another's bytes. */
typedef struct ferry_bond {
    const ferry_entry *from;
    const ferry_entry *to;
} ferry_bond;

/* Zero is an empty outline. The lists are in the order of the walk, so the root comes first. */
typedef struct ferry_outline {
    FERRY_LIST(ferry_family *) families;
    FERRY_LIST(ferry_entry *) entries;
    FERRY_LIST(ferry_bond) bonds;
    ferry_arena arena;
} ferry_outline;

typedef void ferry_outline_writer(ferry_outline *outline, const ferry_type *root,
                                  ferry_printer *out);

/* Walks the route, which has a source, and has `write` print its outline. */
ferry_status ferry_outline_print(const ferry_route *route, ferry_outline_writer *write,
                                 ferry_printer out);

/* The member that the entry's statement names, such as "rows[i]". Not for the root. */
void ferry_print_member(ferry_printer *out, const ferry_entry *entry);

/* "in", "host only" and so on, or "" if there is nothing to say. */
const char *ferry_entry_direction(const ferry_entry *entry);

#endif
