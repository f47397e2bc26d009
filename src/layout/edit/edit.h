/* Merges the layout of a part into a copy's. Only the zones that the part touches are renewed, and
 * all that can fail comes before the first change. */
#ifndef FERRY_LAYOUT_EDIT_EDIT_H
#define FERRY_LAYOUT_EDIT_EDIT_H

#include "base/containers/spans.h"
#include "layout/search/cursor.h"

/* The tag of an extent that only repeats the last elements of another, and is not merged. */
enum { FERRY_REPEATED = FERRY_ROOM | FERRY_CUT };

typedef struct ferry_listed_pointer {
    uint64_t place;
    ferry_slot slot;
    bool is_plain;
} ferry_listed_pointer;

typedef FERRY_LIST(ferry_listed_pointer) ferry_listed_pointers;

/* Set the first group of members, and leave the rest zero. The lists are the edit's own. */
typedef struct ferry_edit {
    ferry_layout *layout;
    const ferry_layout *part; /* placed and resolved */
    ferry_span root;          /* no statement brings it, so it is an extent only if it is new */
    ferry_spans cleared;      /* where the layout's pointers give way */
    ferry_listed_pointers pointers; /* that take their place, in order */
    ferry_spans vacated;            /* arrays that the host has reallocated */
    bool is_pull;                   /* the part lacks its scratch buffers */
    bool updates_reverse;           /* otherwise a change drops it */

    FERRY_LIST(ferry_zone) zones; /* that change, in order */
    ferry_layout next;            /* those lists and tables of the layout that change */
    bool touches_long_extents;
    bool changes_shape;
} ferry_edit;

/* Appends the pointers and slots of a layout to the list. */
ferry_status ferry_list_pointers(const ferry_layout *layout, ferry_listed_pointers *pointers);

/* Whether the layout has all of these bytes, with this shift. */
bool ferry_has_in_place(const ferry_layout *layout, ferry_span span, uint64_t shift);

static inline bool ferry_stays(const ferry_layout *layout, ferry_cursor in_part) {
    return ferry_has_in_place(layout, (ferry_span){ferry_start(in_part), ferry_end(in_part)},
                              ferry_shift(in_part));
}

/* Whether the layout's pointer at this place gives way to the part. */
static inline bool ferry_edit_replaces(const ferry_edit *edit, uint64_t place) {
    return ferry_spans_have(&edit->cleared, place) ||
           FERRY_FIND_BY_ADDRESS(&edit->pointers, place) != NULL;
}

ferry_status ferry_edit_prepare(ferry_edit *edit);

/* No other thread may be reading the layout. */
void ferry_edit_commit(ferry_edit *edit);

/* Whether it was committed or not. */
void ferry_edit_free(ferry_edit *edit);

/* Makes `pruned` the layout without the pieces that are not kept. `is_kept` has an entry for each
 * segment. The two share what is equal, and the caller frees `pruned` whatever the result. */
ferry_status ferry_layout_prune(ferry_layout *pruned, const ferry_layout *layout,
                                const bool *is_kept);

#endif
