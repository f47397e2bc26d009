/* The records of a host layout's plain pointers. */
#ifndef FERRY_LAYOUT_RELOCATE_POINTERS_H
#define FERRY_LAYOUT_RELOCATE_POINTERS_H

#include "layout/layout.h"

typedef enum ferry_relocation {
    FERRY_RELOCATE_NONE,    /* the records stand, whatever the host has */
    FERRY_RELOCATE_CHANGED, /* those whose value on the host is not the recorded one */
    FERRY_RELOCATE_ALL      /* memory has moved */
} ferry_relocation;

/* Reads a zone's pointers from the host, and records them with their translations. It cannot fail,
 * because a walk has just brought each target. */
void ferry_relocate_zone(const ferry_layout *layout, ferry_zone *zone, ferry_relocation which);

/* The same for those zones that have new blocks of all these kinds: so 0 means all zones. */
void ferry_relocate(const ferry_layout *layout, unsigned changes, ferry_relocation which,
                    unsigned threads);

/* What a pointer or slot holds on the two sides. */
typedef struct ferry_pointer_change {
    uint64_t place;
    uint64_t value;
    uint64_t target;
} ferry_pointer_change;

typedef FERRY_LIST(ferry_pointer_change) ferry_pointer_changes;

/* Gives a record to each plain pointer among these that was NULL and is not now. The places rise
 * within each zone. A failure changes no value. */
ferry_status ferry_make_records(ferry_layout *layout, const ferry_pointer_changes *changes);

/* Notes a change to a slot, or to a plain pointer that has a record or stays NULL. */
void ferry_record_change(const ferry_layout *layout, ferry_pointer_change change);

/* Both steps for all the changes. */
ferry_status ferry_record_all(ferry_layout *layout, const ferry_pointer_changes *changes);

#endif
