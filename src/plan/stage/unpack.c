#include "base/error.h"
#include "base/memory/nontemporal_copy.h"
#include "layout/search/reverse.h"
#include "plan/stage/cut_pointers.h"
#include "plan/stage/pack.h"
#include "plan/stage/stretch.h"

#include <unistd.h>

/* The whole lines of a segment this long are written without being read. */
enum { SHORTEST_STREAMED = 256 };

/* Plain pointers that kernels changed. They are translated together, before the bytes are copied.
 */
typedef struct changed_pointers {
    ferry_move_plan *plan;
    ferry_lane *lane;
    bool is_out_of_memory;
    size_t count;
    uint64_t targets[FERRY_LOOKUP_BATCH];
    uint64_t places[FERRY_LOOKUP_BATCH];
    unsigned char *images[FERRY_LOOKUP_BATCH];
    ferry_pointer_record *records[FERRY_LOOKUP_BATCH]; /* NULL for one that was NULL */
} changed_pointers;

/* One that leads out of the copy keeps its old value on the host. */
FERRY_INLINE void translate_one(changed_pointers *self, size_t index, ferry_cursor found) {
    ferry_pointer_record *record = self->records[index];
    ferry_pointer_change change = {self->places[index], 0, self->targets[index]};
    if (found.segment != NULL && !ferry_has(found.segment, self->plan->skips)) {
        change.value = change.target - ferry_shift(found);
    } else if (!ferry_translate_plain(self->plan, change.target, &change.value)) {
        self->is_out_of_memory |= !FERRY_LIST_ADD(&self->lane->unresolved, change);
        ferry_store(self->images[index], record ? ferry_record_value(record) : 0, sizeof(void *));
        return;
    }
    ferry_store(self->images[index], change.value, sizeof(void *));
    if (record != NULL) {
        ferry_record_set(record, change.value, change.target);
    } else {
        self->is_out_of_memory |= !FERRY_LIST_ADD(&self->lane->unrecorded, change);
    }
}

FERRY_NOINLINE static void translate_changed(changed_pointers *self) {
    ferry_cursor found[FERRY_LOOKUP_BATCH];
    if (!atomic_load_explicit(&self->plan->has_changed_pointers, memory_order_relaxed)) {
        self->plan->has_changed_pointers = true;
    }
    ferry_find_all_targets(self->plan->layout, self->targets, self->count, found);
    for (size_t i = 0; i < self->count; i++) {
        translate_one(self, i, found[i]);
    }
    self->count = 0;
}

FERRY_INLINE void note_changed(changed_pointers *self, uint64_t place, unsigned char *image,
                               ferry_pointer_record *record) {
    self->targets[self->count] = ferry_load(image, sizeof(void *));
    self->places[self->count] = place;
    self->images[self->count] = image;
    self->records[self->count++] = record;
    if (self->count == FERRY_LOOKUP_BATCH) {
        translate_changed(self);
    }
}

FERRY_INLINE bool comes_back(const ferry_move_plan *plan, const ferry_stretch *stretch,
                             const ferry_stretch_cursor *at, uint64_t offset) {
    return FERRY_UNLIKELY(offset + sizeof(void *) > at->end)
               ? ferry_moves_whole_pointer(plan, stretch->zone->start + offset, sizeof(void *))
               : ferry_has(at->segment, plan->needs);
}

FERRY_INLINE void unpack_group(changed_pointers *changed, const ferry_stretch *stretch,
                               ferry_stretch_cursor *at, ferry_pointer_group group,
                               bool has_nulls) {
    uint64_t bits =
        group.places & ferry_group_mask(&group, stretch->offsets.start, stretch->offsets.end);
    ferry_pointer_record *next = ferry_first_record(stretch->zone, &group, bits);
    for (; bits != 0; bits &= bits - 1) {
        const uint64_t offset = ferry_first_place(&group, bits);
        unsigned char *image = ferry_image_of(stretch, at, offset);
        const ferry_pointer_record *record =
            has_nulls ? ferry_take_record(&next, group.non_null, bits) : next++;
        ferry_prefetch_ahead(next);
        ferry_prefetch_ahead(image);
        if (!FERRY_UNLIKELY(ferry_load(image, sizeof(void *)) != ferry_record_target(record)) ||
            !comes_back(changed->plan, stretch, at, offset)) {
            ferry_store(image, ferry_record_value(record), sizeof(void *));
        } else {
            const bool has_record = (group.non_null & bits & -bits) != 0;
            note_changed(changed, stretch->zone->start + offset, image,
                         has_record ? next - 1 : NULL);
        }
    }
}

FERRY_INLINE void unpack_groups(changed_pointers *changed, const ferry_stretch *whole) {
    const ferry_stretch stretch = *whole;
    const ferry_zone *zone = stretch.zone;
    const ferry_pointer_group *end = zone->groups + zone->group_count;
    ferry_stretch_cursor at = ferry_stretch_at(&stretch, stretch.first);
    for (const ferry_pointer_group *group = ferry_zone_seek_group(zone, stretch.offsets.start);
         group < end && group->offset < stretch.offsets.end; group++) {
        if (group->places == group->non_null) {
            unpack_group(changed, &stretch, &at, *group, false);
        } else {
            unpack_group(changed, &stretch, &at, *group, true);
        }
    }
}

static ferry_status unpack_plain_pointers(ferry_move_plan *plan, ferry_lane *lane,
                                          const ferry_stretch *stretch) {
    changed_pointers changed;
    changed.plan = plan;
    changed.lane = lane;
    changed.is_out_of_memory = false;
    changed.count = 0;
    unpack_groups(&changed, stretch);
    if (changed.count != 0) {
        translate_changed(&changed);
    }
    return changed.is_out_of_memory ? FERRY_E_HOST_MEMORY
                                    : ferry_unpack_cut_pointers(plan, lane, stretch);
}

/* Two threads may each have a part of one slot, so each writes only its own bytes of the change. */
FERRY_NOINLINE static void note_slot_change(ferry_move_plan *plan, ferry_slot_cursor slot,
                                            ferry_span part, const unsigned char *image) {
    const size_t size = part.end - part.start;
    const uint64_t skipped = part.start - slot.place;
    const uint64_t change = ferry_changed_bits(image, slot.slot->target, skipped, size);
    const size_t index = slot.owner->slots_before + (size_t)(slot.slot - slot.owner->slots);
    if (change == 0 || !ferry_moves_whole_pointer(plan, slot.place, ferry_width(slot.slot))) {
        return;
    }
    ferry_store((unsigned char *)&plan->slot_changes[index - plan->first_slot] + skipped, change,
                size);
    if (!atomic_load_explicit(&plan->has_changed_slots, memory_order_relaxed)) {
        plan->has_changed_slots = true;
    }
}

static bool is_as_sent(ferry_slot_cursor slot, ferry_span part, const unsigned char *image) {
    const size_t size = part.end - part.start;
    if (ferry_kind(slot.slot) == FERRY_SLOT_HOST_ONLY) {
        return size == sizeof(void *) ? ferry_load(image, sizeof(void *)) == 0
                                      : image[0] == 0 && memcmp(image, image + 1, size - 1) == 0;
    }
    const uint64_t sent = slot.slot->target >> 8 * (part.start - slot.place);
    return ferry_load(image, size) == ferry_load(&sent, size);
}

/* The host gets each slot's old value for now: a relative one depends on its base's new value. */
static void unpack_slots(ferry_move_plan *plan, const ferry_stretch *stretch,
                         ferry_slot_cursor slot) {
    const uint64_t zone = stretch->zone->start;
    ferry_stretch_cursor at = ferry_stretch_at(stretch, stretch->first);
    for (; slot.place < zone + stretch->offsets.end; slot = ferry_next_slot(slot)) {
        const ferry_slot_kind kind = ferry_kind(slot.slot);
        const ferry_span part = ferry_slot_part(stretch, slot);
        unsigned char *image = ferry_image_of(stretch, &at, part.start - zone);
        ferry_prefetch_ahead(slot.slot);
        if (kind == FERRY_SLOT_HOST_ONLY || kind == FERRY_SLOT_DEVICE_AS) {
            if (ferry_has(at.segment, plan->needs) && !plan->has_changed_hidden &&
                !is_as_sent(slot, part, image)) {
                plan->has_changed_hidden = true;
            }
            continue;
        }
        if (part.end - part.start != sizeof(void *) ||
            ferry_load(image, sizeof(void *)) != slot.slot->target) {
            note_slot_change(plan, slot, part, image);
        }
        ferry_store_part(image, slot.slot->value, part.start - slot.place, part.end - part.start);
    }
}

FERRY_INLINE void prefetch_segment(uint64_t zone, const ferry_segment *segment, bool streams) {
    const uint64_t start = zone + ferry_offset(segment);
    if (streams && ferry_size(segment) >= SHORTEST_STREAMED) {
        ferry_prefetch_to_write(start);
        ferry_prefetch_to_write(start + ferry_size(segment) - 1);
    } else {
        ferry_prefetch_segment(zone, segment, true);
    }
}

FERRY_NOINLINE static const ferry_segment *unpack_dense(const ferry_stretch *stretch,
                                                        const ferry_segment *first) {
    return ferry_copy_dense(stretch, first, true);
}

FERRY_INLINE void unpack_bytes(const ferry_move_plan *plan, const ferry_stretch *whole,
                               ferry_slot_cursor slot, bool hides) {
    const ferry_stretch stretch = *whole;
    const uint64_t zone = stretch.zone->start;
    const unsigned needs = plan->needs;
    const bool streams = plan->bypasses_cache;
    const bool is_dense = !hides && ferry_is_dense(stretch.zone, needs, SHORTEST_STREAMED / 2);
    for (const ferry_segment *segment = stretch.first; segment < stretch.end; segment++) {
        if (is_dense && segment != stretch.first) {
            segment = unpack_dense(whole, segment);
        }
        const ferry_span part = ferry_stretch_part(&stretch, segment);
        const size_t size = part.end - part.start;
        unsigned char *bytes = ferry_bytes_at(zone + part.start);
        const unsigned char *image =
            ferry_bytes_at(ferry_stretch_at(&stretch, segment).to_byte + part.start);
        if (stretch.end - segment > FERRY_SEGMENTS_AHEAD &&
            ferry_has(segment + FERRY_SEGMENTS_AHEAD, needs)) {
            prefetch_segment(zone, segment + FERRY_SEGMENTS_AHEAD, streams);
        }
        if (!ferry_has(segment, needs)) {
            continue;
        }
        if (hides) {
            ferry_copy_visible(bytes, image, (ferry_span){zone + part.start, zone + part.end},
                               &slot);
        } else if (streams && size >= SHORTEST_STREAMED) {
            ferry_nontemporal_copy(bytes, image, size);
        } else {
            ferry_copy_bytes(bytes, image, size);
        }
    }
}

static ferry_status unpack_writable(ferry_move_plan *plan, ferry_lane *lane,
                                    const ferry_stretch *stretch) {
    ferry_zone *zone = stretch->zone;
    const ferry_slot_cursor slot =
        ferry_seek_slot(plan->layout, zone, zone->start + stretch->offsets.start);
    FERRY_TRY(zone->group_count == 0 ? FERRY_OK : unpack_plain_pointers(plan, lane, stretch));
    unpack_slots(plan, stretch, slot);
    if (ferry_may_hide(stretch, slot)) {
        unpack_bytes(plan, stretch, slot, true);
    } else {
        unpack_bytes(plan, stretch, slot, false);
    }
    return FERRY_OK;
}

/* Drops what lies before the offset, and then the segments that do not move. */
static void advance(const ferry_move_plan *plan, ferry_stretch *stretch, uint64_t offset) {
    while (stretch->first < stretch->end &&
           (ferry_end_offset(stretch->first) <= offset || !ferry_selects(plan, stretch->first))) {
        stretch->first++;
    }
    stretch->offsets.start = stretch->first == stretch->end
                                 ? stretch->offsets.end
                                 : ferry_max(offset, ferry_offset(stretch->first));
}

/* Takes the stretch's first bytes, as far as they are all writable or all read-only. Those keep
 * their values. */
static ferry_status unpack_some(ferry_move_plan *plan, ferry_lane *lane, ferry_stretch *stretch) {
    const uint64_t zone = stretch->zone->start;
    const ferry_span part = ferry_stretch_part(stretch, stretch->first);
    const uint64_t start = zone + part.start;
    ferry_stretch writable = *stretch;
    ferry_span readable = {0, 0};
    FERRY_TRY(ferry_host_mappings_update(plan->mappings, FERRY_WRITABLE, start,
                                         part.end - part.start, &lane->writable));
    if (!ferry_span_holds(lane->writable, start, 1)) {
        advance(plan, stretch, ferry_align_up(start + 1, (uint64_t)getpagesize()) - zone);
        return ferry_check_present(plan->mappings, start, 1, &readable);
    }
    if (lane->writable.end - zone >= stretch->offsets.end) {
        stretch->offsets.start = stretch->offsets.end;
        return unpack_writable(plan, lane, &writable);
    }
    writable.end =
        stretch->zone->segments + ferry_zone_rank(stretch->zone, lane->writable.end - zone - 1);
    writable.offsets.end = ferry_min(lane->writable.end - zone, ferry_end_offset(writable.end - 1));
    advance(plan, stretch, writable.offsets.end);
    return unpack_writable(plan, lane, &writable);
}

ferry_status ferry_unpack(ferry_move_plan *plan, ferry_lane *lane, ferry_stretch stretch) {
    if (plan->mappings == NULL) {
        return unpack_writable(plan, lane, &stretch);
    }
    while (stretch.offsets.start < stretch.offsets.end) {
        FERRY_TRY(unpack_some(plan, lane, &stretch));
    }
    return FERRY_OK;
}
