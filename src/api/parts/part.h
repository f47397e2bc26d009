/* A part has a small layout of its own, which is placed and moved like any other, and then merged
 * into the copy's. This is what its steps share. */
#ifndef FERRY_API_PARTS_PART_H
#define FERRY_API_PARTS_PART_H

#include "api/common/call.h"
#include "layout/edit/edit.h"

#include <ferry/detail/guard.h>

/* An object, or the first elements of an array, whose bytes on the device count. */
typedef struct ferry_held {
    uint64_t place; /* of its pointer, if it is appended to; otherwise 0 */
    uint64_t start;
    uint64_t size;
    uint64_t old_start; /* on the host, at the last transfer */
    uint64_t old_capacity;
    uint64_t used_in_place; /* with the added elements, if address and capacity are as before */
} ferry_held;

typedef FERRY_LIST(ferry_held) ferry_held_list;

/* A pointer outside the part that leads to its root. */
typedef struct ferry_root_link {
    ferry_listed_pointer pointer;
    uint64_t bits; /* on the device */
    bool is_relinked;
} ferry_root_link;

typedef struct ferry_part {
    ferry_scope scope; /* first, so that it leads to its part */
    ferry_call *call;  /* whose layout is the part's */
    unsigned flags;
    bool is_new;
    bool is_refused; /* the scope has failed the walk because of how the call was made */

    ferry_held_list held;
    ferry_held_list
        holders;         /* those among them whose elements may have pointers, with their room */
    ferry_spans entered; /* the root, and the elements that were added */
    ferry_spans reallocated; /* where held arrays are now that were elsewhere on the host */
    ferry_spans omitted;     /* zones inside held arrays, which the part's layout lacks */
    ferry_spans sent;
    uint64_t *patch_bits;
    uint64_t moved_root_end; /* with its tail, if links from the rest have to follow it; or 0 */
    FERRY_LIST(ferry_root_link) root_links;
    uint64_t growth;
    ferry_edit edit;
    ferry_move_plan plan;
} ferry_part;

static inline bool ferry_is_never_held(const ferry_finding *finding) {
    return (finding->site->flags & FERRY_WHOLE_) != 0;
}

/* How many bytes of whole elements the copy has from this host address on, up to `size`. */
uint64_t ferry_held_size(const ferry_layout *layout, uint64_t host, uint64_t size,
                         uint64_t element_size);

/* Once the part is placed: lists what is sent, and where the copy's pointers give way. */
ferry_status ferry_list_part_spans(ferry_part *part);

/* Makes a prepared edit the copy's. */
void ferry_commit_part(ferry_part *part);

ferry_status ferry_push_as_part(ferry_part *part);
ferry_status ferry_pull_as_part(ferry_part *part);

/* The `hold` of a push with FERRY_SHALLOW or FERRY_APPEND. */
ferry_status ferry_hold_on_host(ferry_scope *scope, const ferry_finding *finding, uint64_t object,
                                uint64_t *held);

/* Its `unchecked`. */
uint64_t ferry_held_in_place(ferry_scope *scope, const ferry_finding *finding, uint64_t object);

/* For FERRY_APPEND, after the walk. Once the layout is built, the second tells whether the choice
 * holds, which it does unless one of those arrays has to move. */
ferry_status ferry_choose_omitted(ferry_part *part);
bool ferry_may_omit(const ferry_part *part);

/* For FERRY_APPEND. This gives the first held array that the copy knows as another one, or NULL.
 * Unless it confirms that by a walk of the device, the array may be a freed one. */
ferry_status ferry_find_other_array(ferry_part *part, bool confirms, const ferry_held **found);
ferry_status ferry_check_device_lengths(ferry_part *part);

/* Whether a tail or a member extends an object on the host. */
ferry_status ferry_find_tail(const ferry_part *part, const ferry_type *type, uint64_t address,
                             bool *is_found);

/* Whether the copy has the whole piece of the part, at a place that will do. */
bool ferry_keeps_place(const ferry_part *part, const ferry_piece *piece);

/* Gives the part its targets: the copy's for such pieces, and otherwise new ones. */
ferry_status ferry_place_part(ferry_part *part);

/* Adds the pointers of held bytes that move to the edit's, and plans their copies and patches. */
ferry_status ferry_carry_held(ferry_part *part);

/* Once the part is placed: sets `moved_root_end`. */
void ferry_note_moved_root(ferry_part *part);

/* Whether a link from the rest to these bytes follows a root that moves.
 * The second adds all such links to the edit's pointers, and plans their patches. */
bool ferry_follows_root(const ferry_part *part, ferry_span target, bool is_reference);
ferry_status ferry_relink_root(ferry_part *part);

/* Shows the scope the device's structure, from the upload's root. */
ferry_status ferry_walk_copy(ferry_call *call, ferry_scope *scope);

/* For FERRY_VERIFY, once the spans are listed: refuses pointers of the rest into what goes away. */
ferry_status ferry_check_part_promise(const ferry_part *part);

/* For FERRY_VERIFY, once the part is pushed: ferry_verify for its objects. */
ferry_status ferry_verify_part(const ferry_part *part);

/* For a push that is prepared: updates the copy's `new_roots`. */
ferry_status ferry_note_new_roots(const ferry_part *part);

/* Takes out of the copy what neither its roots nor this address reach, and frees its device memory.
 * It does nothing while kernels' pointers lead to memory that the copy does not know. */
ferry_status ferry_collect(ferry_call *call, uint64_t further_root);

/* Before a whole transfer that does not start with a walk: makes room of all that the host's
 * structure does not reach, so that it moves only if a walk of the device leads there. If the host
 * has a shape that the copy lacks, that is all of it, or with `is_strict` an error. */
ferry_status ferry_settle_parts(ferry_call *call, bool is_strict);

#endif
