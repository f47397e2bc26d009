/* The walk: descriptions in, logs of extents and pointers out. It knows no device. */
#ifndef FERRY_WALK_WALK_H
#define FERRY_WALK_WALK_H

#include "base/mappings/host_mappings.h"
#include "layout/build/log.h"
#include "walk/images/source.h"
#include "walk/path.h"

#define FERRY_OUTSIDE_MESSAGE                                                                      \
    ("this lies outside the structure: name the member itself, not a copy of it, and declare "     \
     "what "                                                                                       \
     "holds it first")

typedef enum ferry_purpose {
    FERRY_FOR_A_COPY, /* directions count */
    FERRY_TO_CLONE,   /* all of it travels, and hidden members become zero */
    FERRY_TO_DESTROY  /* the same, to find the blocks of a clone */
} ferry_purpose;

/* What one statement amounts to. Addresses are those of the side that is walked. */
typedef struct ferry_finding {
    const ferry_site *site; /* NULL for the root */
    const ferry_type *type; /* of the objects that it leads to, if any */
    uint64_t place;         /* of the pointer or member */
    uint64_t width;         /* of the same */
    ferry_slot_kind kind;
    uint64_t value;             /* of the pointer */
    uint64_t anchor;            /* as a slot's */
    uint64_t start;             /* of its target */
    uint64_t size;              /* of its target, which may be 0 */
    uint64_t used;              /* how much of that holds data */
    unsigned tag;               /* of the target's extent */
    const unsigned char *bytes; /* of the target, if a source fetched them */
} ferry_finding;

/* Whether an embedded finding starts in the object, or continues it. A member right behind the
 * object does not: it may be an element of an array that only touches it. */
static inline bool ferry_is_attached(const ferry_finding *finding, ferry_span object) {
    return finding->start >= object.start && finding->start + (finding->type != NULL) <= object.end;
}

/* Watches a traced walk. A failure from either function ends the walk. */
typedef struct ferry_observer ferry_observer;
struct ferry_observer {
    /* Once for each statement and the root. A failure's message gives the cause alone, and the walk
     * adds the path. The path lives until the walk ends. */
    ferry_status (*statement)(ferry_observer *observer, const ferry_finding *finding,
                              const ferry_path *path);
    /* If not NULL: once for each object after its description, with the statement that led to it.
     * Embedded members are no objects of their own. */
    ferry_status (*object)(ferry_observer *observer, const ferry_type *type, uint64_t address,
                           const unsigned char *bytes, const ferry_path *path);
};

/* What a pull's walk of the host may read. */
typedef struct ferry_bounds ferry_bounds;
struct ferry_bounds {
    const ferry_layout *layout;
    bool has_new_links; /* kernels have changed pointers, so single objects are checked too */
    /* Gets those of a target's used bytes that lie in the layout and have not come back. Any thread
     * may call it. If it is NULL, such bytes are out of bounds. */
    ferry_status (*bring_back)(ferry_bounds *bounds, const ferry_finding *finding);
};

/* Ends a walk within bounds. Nobody sees its message: a walk of the device can say more. */
ferry_status ferry_leave_bounds(void);

/* Keeps a walk from entering all that it could. */
typedef struct ferry_scope ferry_scope;
struct ferry_scope {
    /* For each pointer that a statement of `object` declares. It may set how many bytes at the
     * start of the target are not entered. A failure ends the walk. */
    ferry_status (*hold)(ferry_scope *scope, const ferry_finding *finding, uint64_t object,
                         uint64_t *held);
    /* Or NULL. Before that, on the host: how many bytes at the start are as at the last transfer.
     * Only the last of them and the used ones behind it are then checked for being readable. */
    uint64_t (*unchecked)(ferry_scope *scope, const ferry_finding *finding, uint64_t object);
};

typedef struct ferry_walk_params {
    const ferry_type *type;
    uint64_t root;
    size_t count;
    bool is_input; /* the root is FERRY_IN */
    void *user;
    ferry_purpose purpose;
    unsigned threads;
    uint64_t max_bytes;
    uint64_t max_objects;
    ferry_host_mappings *mappings;
    ferry_source *source;     /* NULL: the structure is in host memory */
    const ferry_layout *base; /* if not NULL: its memory, and that of its bases, is not entered */
    ferry_bounds *bounds;     /* if not NULL: the walk is a pull's */
    ferry_scope *scope;       /* or NULL */
    bool skips_inputs;        /* objects below FERRY_IN need not be described */
    bool is_signed;           /* the signature is wanted */
    /* A range call describes the root and the range's elements alone. It sets the next two. */
    bool enters_only_root;
    ferry_span range; /* on the side that is walked */
    const ferry_layout *copy_layout;
    /* A traced walk runs on one thread, breadth first, and its messages have the whole path. */
    bool is_traced;
    ferry_observer *observer; /* for a traced walk */
    /* If not NULL: tells a device address from a stray one, for messages. */
    bool (*is_device_address)(void *argument, uint64_t address);
    void *device;
    struct ferry_guard_ *guard; /* for C++ descriptions, or NULL */
} ferry_walk_params;

typedef struct ferry_walk_result {
    ferry_logs logs;
    uint64_t signature;          /* a hash of the statements' offsets and sizes, in any order */
    uint64_t general_statements; /* those that the fast path did not take */
    bool has_output_below_input; /* a FERRY_OUT stands below a FERRY_IN */
    bool has_skipped;            /* some object was not described, as the parameters allow */
} ferry_walk_result;

/* The caller frees the result's logs, whatever the result. */
ferry_status ferry_run_walk(const ferry_walk_params *params, ferry_walk_result *result);

#endif
