#include "layout/pull/agree.h"

#include "base/error.h"
#include "base/threads/thread_pool.h"
#include "layout/search/cursor.h"
#include "layout/search/pointers.h"

/* Ends the visits. Nobody sees it as an error. */
#define DISAGREEMENT FERRY_E_DESCRIPTION

static const ferry_span everything = {0, FERRY_ADDRESS_END};

typedef struct comparer comparer;
struct comparer {
    const ferry_layout *found;
    const ferry_layout *old;
    bool (*agrees)(comparer *self, ferry_zone *zone); /* for a zone of `found` that has changed */
    unsigned direction;
    ferry_extra_bytes extra;
    atomic_bool disagrees;
};

static ferry_status compare_zone(void *argument, unsigned worker, size_t index) {
    comparer *self = argument;
    ferry_zone *zone = &self->found->zones[index];
    (void)worker;
    if (zone->changes != 0 && !self->disagrees && !self->agrees(self, zone)) {
        self->disagrees = true;
    }
    return FERRY_OK;
}

static bool compare_zones(comparer *self, unsigned threads) {
    (void)ferry_parallel(ferry_layout_threads(self->found, threads), self->found->zone_count,
                         compare_zone, self);
    return !self->disagrees;
}

static bool has_direction(const comparer *self, ferry_span span) {
    while (span.start < span.end) {
        const ferry_cursor at = ferry_find(self->old, span.start);
        ferry_span moved = {0, 0};
        if (ferry_is_at(at, self->direction)) {
            moved = (ferry_span){ferry_start(at), ferry_end(at)};
        } else if (at.segment != NULL && self->extra.in_segment != NULL) {
            moved = self->extra.in_segment(self->extra.argument, at);
        }
        if (!ferry_span_holds(moved, span.start, 1)) {
            return false;
        }
        span.start = moved.end;
    }
    return true;
}

static bool is_zone_within_old(comparer *self, ferry_zone *zone) {
    for (size_t i = 0; i < zone->segment_count && (zone->changes & FERRY_SEGMENTS_BLOCK); i++) {
        const ferry_cursor at = {zone, &zone->segments[i]};
        if (ferry_has(at.segment, self->direction) &&
            !has_direction(self, (ferry_span){ferry_start(at), ferry_end(at)})) {
            return false;
        }
    }
    return true;
}

bool ferry_is_within_old(const ferry_layout *found, const ferry_layout *old, unsigned direction,
                         ferry_extra_bytes extra, unsigned threads) {
    comparer self = {found, old, is_zone_within_old, direction, extra, false};
    return compare_zones(&self, threads);
}

static bool keep_zone_values(comparer *self, ferry_zone *zone) {
    for (size_t i = 0; i < zone->slot_count; i++) {
        ferry_slot *slot = &zone->slots[i];
        const ferry_slot *old =
            ferry_kind(slot) != FERRY_SLOT_DEVICE_AS
                ? NULL
                : ferry_find_slot(self->old, zone->start + ferry_slot_offset(slot));
        if (old != NULL && old->key == slot->key) {
            *slot = *old;
        }
    }
    return true;
}

void ferry_keep_device_values(ferry_layout *found, const ferry_layout *old, unsigned threads) {
    comparer self = {.found = found, .old = old, .agrees = keep_zone_values};
    if (ferry_has_slots_of(found, FERRY_SLOT_DEVICE_AS)) {
        (void)compare_zones(&self, threads);
    }
}

/* Visits a zone's pointers in the new layout and in the old one. */
static bool visit_both(comparer *self, const ferry_zone *zone, ferry_pointer_visitor *in_found,
                       ferry_pointer_visitor *in_old) {
    const ferry_zone *old = ferry_zone_at(self->old, zone->start);
    return old != NULL &&
           (zone->changes == FERRY_SEGMENTS_BLOCK ||
            (ferry_visit_zone_pointers(zone, everything, in_found, self) == FERRY_OK &&
             ferry_visit_zone_pointers(old, everything, in_old, self) == FERRY_OK));
}

static bool is_declared(const ferry_layout *layout, uint64_t place) {
    return ferry_is_plain(layout, place) || ferry_find_slot(layout, place) != NULL;
}

/* Its bits are the same on both sides, as a plain value's are. */
static bool is_like_a_value(const ferry_slot *slot) {
    return ferry_kind(slot) == FERRY_SLOT_KEEP ||
           (!ferry_is_hidden(slot) && slot->value == 0 && slot->target == 0);
}

static ferry_status check_target(void *argument, uint64_t place, const ferry_slot *slot) {
    const comparer *self = argument;
    ferry_slot old;
    if (!ferry_find_pointer(self->old, place, &old)) {
        return is_like_a_value(slot) ? FERRY_OK : DISAGREEMENT;
    }
    const bool is_hidden = ferry_is_hidden(slot) || ferry_is_hidden(&old);
    const bool is_same = is_hidden ? slot->key == old.key : slot->value == old.value;
    return is_same && slot->target == old.target ? FERRY_OK : DISAGREEMENT;
}

/* Where a pointer has become a plain value, the host lacks the device's bits. */
static ferry_status check_no_value(void *argument, uint64_t place, const ferry_slot *old) {
    const comparer *self = argument;
    const bool is_fine = is_declared(self->found, place) || is_like_a_value(old) ||
                         !ferry_is_at(ferry_find(self->found, place), FERRY_DOWN);
    return is_fine ? FERRY_OK : DISAGREEMENT;
}

static bool zone_pointers_agree(comparer *self, ferry_zone *zone) {
    return visit_both(self, zone, check_target, check_no_value);
}

bool ferry_pointers_agree(const ferry_layout *found, const ferry_layout *old, unsigned threads) {
    comparer self = {.found = found, .old = old, .agrees = zone_pointers_agree};
    return compare_zones(&self, threads);
}

static bool comes_back(unsigned tag) {
    return (tag & (FERRY_MAY_DOWN | FERRY_ROOM)) == FERRY_MAY_DOWN;
}

static bool have_same_outputs(const ferry_zone *first, const ferry_zone *second) {
    for (size_t i = 0, k = 0;; i++, k++) {
        while (i < first->extent_count && !comes_back(ferry_tag(&first->extents[i]))) {
            i++;
        }
        while (k < second->extent_count && !comes_back(ferry_tag(&second->extents[k]))) {
            k++;
        }
        if (i == first->extent_count || k == second->extent_count) {
            return i == first->extent_count && k == second->extent_count;
        }
        if (first->extents[i].key != second->extents[k].key) {
            return false;
        }
    }
}

static ferry_status check_unchanged(void *argument, uint64_t place, const ferry_slot *slot) {
    const comparer *self = argument;
    ferry_slot old;
    const bool is_same = ferry_find_pointer(self->old, place, &old) && slot->key == old.key &&
                         slot->anchor == old.anchor &&
                         (slot->value == old.value || ferry_is_hidden(slot));
    return is_same ? FERRY_OK : DISAGREEMENT;
}

static ferry_status check_still_declared(void *argument, uint64_t place, const ferry_slot *old) {
    const comparer *self = argument;
    const bool is_fine =
        is_declared(self->found, place) || !ferry_is_at(ferry_find(self->old, place), FERRY_DOWN);
    (void)old;
    return is_fine ? FERRY_OK : DISAGREEMENT;
}

static bool zone_outputs_agree(comparer *self, ferry_zone *zone) {
    const ferry_zone *old = ferry_zone_at(self->old, zone->start);
    return old != NULL && have_same_outputs(zone, old) &&
           visit_both(self, zone, check_unchanged, check_still_declared);
}

bool ferry_outputs_agree(const ferry_layout *found, const ferry_layout *old, unsigned threads) {
    comparer self = {.found = found, .old = old, .agrees = zone_outputs_agree};
    for (size_t i = 0; i < old->zone_count; i++) {
        const ferry_zone *zone = &old->zones[i];
        if ((zone->totals.any & FERRY_MAY_DOWN) != 0 && ferry_zone_at(found, zone->start) == NULL) {
            return false;
        }
    }
    return compare_zones(&self, threads);
}

static ferry_status compare_host(void *argument, uint64_t place, const ferry_slot *slot) {
    const comparer *self = argument;
    ferry_slot old = {0};
    const bool is_old = ferry_find_pointer(self->old, place, &old);
    const bool is_same = ferry_is_hidden(slot) ||
                         (!is_old && ferry_kind(slot) == FERRY_SLOT_KEEP) ||
                         ferry_load(ferry_bytes_at(place), ferry_width(slot)) == old.value;
    return is_same ? FERRY_OK : DISAGREEMENT;
}

bool ferry_host_agrees(const ferry_layout *found, const ferry_layout *old) {
    comparer self = {.found = found, .old = old};
    return ferry_visit_pointers(found, everything, compare_host, &self) == FERRY_OK;
}
