/* One zone's plain pointers and slots. Mostly they stay in their places, and only values change. */
#include "layout/search/pointers.h"
#include "layout/build/log.h"
#include "layout/edit/editor.h"

typedef struct pointer_editor {
    ferry_zone *zone;
    const ferry_spans *cleared;
    size_t first_span; /* of those that touch the zone */
    size_t end_span;
    const ferry_listed_pointer *pointers;
    size_t count;
} pointer_editor;

typedef struct pointer_lister {
    const ferry_layout *layout;
    ferry_listed_pointers *pointers;
} pointer_lister;

static ferry_status list_pointer(void *argument, uint64_t place, const ferry_slot *slot) {
    const pointer_lister *self = argument;
    const ferry_listed_pointer listed = {place, *slot, ferry_is_plain(self->layout, place)};
    return FERRY_LIST_ADD(self->pointers, listed) ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

ferry_status ferry_list_pointers(const ferry_layout *layout, ferry_listed_pointers *pointers) {
    pointer_lister self = {layout, pointers};
    return ferry_visit_pointers(layout, (ferry_span){0, FERRY_ADDRESS_END}, list_pointer, &self);
}

static ferry_span cleared_offsets(const pointer_editor *self, size_t index) {
    const uint64_t start = self->zone->start;
    const ferry_span span = self->cleared->items[index];
    return (ferry_span){ferry_max(span.start, start) - start,
                        ferry_min(span.end - start, FERRY_ZONE_SIZE)};
}

static size_t count_cleared_plain(const pointer_editor *self) {
    const ferry_zone *zone = self->zone;
    size_t count = 0;
    for (size_t i = self->first_span; i < self->end_span && zone->group_count != 0; i++) {
        const ferry_span span = cleared_offsets(self, i);
        for (const ferry_pointer_group *group = ferry_zone_seek_group(zone, span.start);
             group < zone->groups + zone->group_count && group->offset < span.end; group++) {
            count +=
                ferry_count_bits(group->places & ferry_group_mask(group, span.start / 8 * 8,
                                                                  ferry_align_up(span.end, 8)));
        }
    }
    return count;
}

/* Whether the zone has just the listed plain pointers there, with the records that they need. */
static bool has_same_groups(const pointer_editor *self) {
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        const ferry_listed_pointer *added = &self->pointers[i];
        if (!added->is_plain) {
            continue;
        }
        const ferry_pointer_group *group =
            ferry_zone_group_of(self->zone, added->place - self->zone->start);
        if (group == NULL ||
            (added->slot.value != 0 && (group->non_null >> added->place / 8 % 64 & 1) == 0)) {
            return false;
        }
        count++;
    }
    return count == count_cleared_plain(self);
}

/* A pointer that becomes NULL keeps its record, as after a pull. */
static bool edit_groups(const pointer_editor *self, ferry_slab_allocator *allocator) {
    ferry_zone *zone = self->zone;
    ferry_pointer_group groups[FERRY_BITMAP_WORDS];
    size_t count = 0;
    for (uint32_t i = 0; i < FERRY_BITMAP_WORDS; i++) {
        groups[i] = (ferry_pointer_group){.offset = i * FERRY_GROUP_SIZE};
    }
    for (size_t i = 0; i < zone->group_count; i++) {
        groups[zone->groups[i].offset / FERRY_GROUP_SIZE] = zone->groups[i];
    }
    for (size_t i = self->first_span; i < self->end_span; i++) {
        const ferry_span span = cleared_offsets(self, i);
        for (size_t k = span.start / FERRY_GROUP_SIZE; k * FERRY_GROUP_SIZE < span.end; k++) {
            groups[k].places &=
                ~ferry_group_mask(&groups[k], span.start / 8 * 8, ferry_align_up(span.end, 8));
        }
    }
    for (size_t i = 0; i < self->count; i++) {
        const ferry_listed_pointer *added = &self->pointers[i];
        ferry_pointer_group *group = &groups[(added->place - zone->start) / FERRY_GROUP_SIZE];
        group->places |= (uint64_t)added->is_plain << added->place / 8 % 64;
        group->non_null |= (uint64_t)(added->is_plain && added->slot.value != 0)
                           << added->place / 8 % 64;
    }
    for (size_t i = 0; i < FERRY_BITMAP_WORDS; i++) {
        groups[i].non_null &= groups[i].places;
        if (groups[i].places != 0) {
            groups[count++] = groups[i];
        }
    }
    return ferry_zone_set_pointers(zone, allocator, groups, count);
}

static size_t next_listed_slot(const pointer_editor *self, size_t index) {
    while (index < self->count && self->pointers[index].is_plain) {
        index++;
    }
    return index;
}

static bool has_same_slots(const pointer_editor *self) {
    const ferry_zone *zone = self->zone;
    size_t next = next_listed_slot(self, 0);
    for (size_t i = self->first_span; i < self->end_span && zone->slot_count != 0; i++) {
        const ferry_span span = cleared_offsets(self, i);
        for (const ferry_slot *slot = ferry_zone_seek_slot(zone, span.start);
             slot < zone->slots + zone->slot_count && ferry_slot_offset(slot) < span.end; slot++) {
            if (next == self->count || self->pointers[next].slot.key != slot->key) {
                return false;
            }
            next = next_listed_slot(self, next + 1);
        }
    }
    return next == self->count;
}

static bool edit_slots(const pointer_editor *self, ferry_slab_allocator *allocator) {
    ferry_zone *zone = self->zone;
    ferry_slot *slots = ferry_allocate((zone->slot_count + self->count) * sizeof *slots);
    size_t count = 0;
    size_t next = next_listed_slot(self, 0);
    for (size_t i = 0; slots != NULL && (i < zone->slot_count || next < self->count);) {
        if (i == zone->slot_count ||
            (next < self->count && self->pointers[next].slot.key < zone->slots[i].key)) {
            slots[count++] = self->pointers[next].slot;
            next = next_listed_slot(self, next + 1);
        } else {
            const uint64_t place = zone->start + ferry_slot_offset(&zone->slots[i]);
            slots[count] = zone->slots[i++];
            count += !ferry_spans_overlap(self->cleared,
                                          (ferry_span){place, place + ferry_width(&slots[count])});
        }
    }
    const bool is_done = slots != NULL && ferry_zone_set_slots(zone, allocator, slots, count);
    ferry_release(slots);
    return is_done;
}

bool ferry_edit_pointers(ferry_zone *zone, ferry_slab_allocator *allocator,
                         const ferry_spans *cleared, const ferry_listed_pointer *pointers,
                         size_t count) {
    const size_t first = ferry_spans_seek(cleared, zone->start);
    pointer_editor self = {zone, cleared, first, first, pointers, count};
    bool has_any = count != 0;
    for (; self.end_span < cleared->count &&
           cleared->items[self.end_span].start < zone->start + FERRY_ZONE_SIZE;
         self.end_span++) {
        const ferry_span span = cleared_offsets(&self, self.end_span);
        has_any = has_any || ferry_zone_has_pointers(zone, span.start, span.end);
    }
    return !has_any || ((has_same_groups(&self) || edit_groups(&self, allocator)) &&
                        (has_same_slots(&self) || edit_slots(&self, allocator)));
}
