/* Finds a layout's pointers and slots by their places. A plain pointer is shown as a slot. */
#ifndef FERRY_LAYOUT_SEARCH_POINTERS_H
#define FERRY_LAYOUT_SEARCH_POINTERS_H

#include "layout/layout.h"

/* Gives what starts at the place. False if nothing does. */
bool ferry_find_pointer(const ferry_layout *layout, uint64_t place, ferry_slot *found);

typedef enum ferry_pointer_state {
    FERRY_NOT_PLAIN,
    FERRY_PLAIN_NULL,
    FERRY_PLAIN_RECORDED
} ferry_pointer_state;

ferry_pointer_state ferry_plain_pointer_state(const ferry_layout *layout, uint64_t place);

static inline bool ferry_is_plain(const ferry_layout *layout, uint64_t place) {
    return ferry_plain_pointer_state(layout, place) != FERRY_NOT_PLAIN;
}

/* The slot that starts at the place, or NULL. */
ferry_slot *ferry_find_slot(const ferry_layout *layout, uint64_t place);

/* Whether any pointer or slot has a byte in the span. */
bool ferry_has_pointers_in(const ferry_layout *layout, ferry_span span);

/* A failure ends the visits. */
typedef ferry_status ferry_pointer_visitor(void *argument, uint64_t place, const ferry_slot *slot);

/* Visits those of a zone that start in the span, in order of place. */
ferry_status ferry_visit_zone_pointers(const ferry_zone *zone, ferry_span span,
                                       ferry_pointer_visitor *visitor, void *argument);

/* The same for all zones. */
ferry_status ferry_visit_pointers(const ferry_layout *layout, ferry_span span,
                                  ferry_pointer_visitor *visitor, void *argument);

/* Steps through the slots that have bytes in a zone. The first may start in the zone before. */
typedef struct ferry_slot_cursor {
    ferry_slot *slot;
    uint64_t place; /* UINT64_MAX behind the last */
    ferry_zone *owner;
    ferry_zone *zone;
} ferry_slot_cursor;

/* The first that ends after an address in the zone. */
ferry_slot_cursor ferry_seek_slot(const ferry_layout *layout, ferry_zone *zone, uint64_t address);

FERRY_INLINE ferry_slot_cursor ferry_slot_cursor_at(ferry_zone *zone, size_t index) {
    if (index >= zone->slot_count) {
        return (ferry_slot_cursor){NULL, UINT64_MAX, zone, zone};
    }
    ferry_slot *slot = &zone->slots[index];
    return (ferry_slot_cursor){slot, zone->start + ferry_slot_offset(slot), zone, zone};
}

FERRY_INLINE ferry_slot_cursor ferry_next_slot(ferry_slot_cursor at) {
    const size_t next = at.owner == at.zone ? (size_t)(at.slot - at.zone->slots) + 1 : 0;
    return ferry_slot_cursor_at(at.zone, next);
}

#endif
