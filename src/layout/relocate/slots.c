#include "layout/relocate/slots.h"

#include "base/error.h"
#include "base/threads/thread_pool.h"
#include "layout/search/pointers.h"

enum { LONGEST_CHAIN = 64 };

typedef struct resolver {
    ferry_layout *layout;
    const ferry_resolution *how;
    ferry_slab_allocator allocator;
} resolver;

/* `own` is the layout's segment that covers the address, if any. */
static ferry_translation translate(const resolver *self, ferry_cursor own, uint64_t address) {
    if (own.segment != NULL) {
        return (ferry_translation){self->layout, own, ferry_shift(own)};
    }
    return ferry_translate(self->how->elsewhere, address);
}

static ferry_translation translate_end(const resolver *self, uint64_t address) {
    return translate(self, ferry_find(self->layout, address - 1), address - 1);
}

static bool starts_piece(const resolver *self, ferry_cursor at, uint64_t address) {
    const uint64_t start =
        self->how->elsewhere.is_reverse ? ferry_target(at.segment) : ferry_start(at);
    return start == address && !ferry_has(at.segment, FERRY_JOINED);
}

/* A declared byte wins over the end of an array. The byte that an empty pointer gets in a download
 * is not declared. Behind an array of a part, only the start of a piece counts as declared. */
static ferry_translation translate_reference(const resolver *self, ferry_cursor own,
                                             uint64_t address) {
    const ferry_translation found = translate(self, own, address);
    if (ferry_is_at(found.at, FERRY_MAY_TRAVEL) &&
        (found.layout != self->how->old ||
         (self->how->is_part && starts_piece(self, found.at, address)))) {
        return found;
    }
    const ferry_translation end = translate_end(self, address);
    const bool is_better = found.layout == NULL || end.layout == self->layout;
    return ferry_is_at(end.at, FERRY_OWNS_END) && is_better ? end : found;
}

static ferry_translation translate_slot(const resolver *self, const ferry_slot *slot,
                                        ferry_cursor own) {
    const uint64_t address = slot->value + slot->anchor;
    switch (ferry_kind(slot)) {
    case FERRY_SLOT_BASE:
        return ferry_translate(self->how->elsewhere, address);
    case FERRY_SLOT_REFERENCE:
        return translate_reference(self, own, address);
    case FERRY_SLOT_EMPTY: {
        const ferry_translation found = translate(self, own, address);
        return found.layout != NULL ? found : translate_end(self, address);
    }
    default:
        return translate(self, own, address);
    }
}

FERRY_INLINE bool leads_somewhere(const ferry_slot *slot) {
    const ferry_slot_kind kind = ferry_kind(slot);
    return slot->value != 0 && kind <= FERRY_SLOT_EMPTY && kind != FERRY_SLOT_RELATIVE &&
           kind != FERRY_SLOT_OUTPUT;
}

static void resolve_slot(const resolver *self, uint64_t place, ferry_slot *slot, ferry_cursor own) {
    const ferry_slot_kind kind = ferry_kind(slot);
    const bool is_reference = ferry_is_reference(kind);
    ferry_translation found =
        leads_somewhere(slot) ? translate_slot(self, slot, own) : (ferry_translation){0};
    if (kind == FERRY_SLOT_DEVICE_AS && slot->anchor != 0) {
        found = translate_end(self, slot->value);
        found = found.layout != NULL ? found : translate_end(self, slot->value + 1);
    }
    slot->target = kind == FERRY_SLOT_SCRATCH ? 0 : slot->value + found.shift;
    if (is_reference && ferry_is_at(found.at, FERRY_MATRIX_ROW)) {
        (void)ferry_layout_note_fault(self->layout, FERRY_FAULT_INTO_MATRIX, place);
    } else if (found.layout == NULL && kind == FERRY_SLOT_OPTIONAL) {
        slot->target = 0;
    } else if (found.layout == NULL && leads_somewhere(slot) && kind != FERRY_SLOT_EMPTY) {
        (void)ferry_layout_note_fault(self->layout, FERRY_FAULT_DANGLING, place);
    }
    if (kind >= FERRY_SLOT_OPTIONAL && self->how->amend != NULL) {
        self->how->amend(self->how->argument, place, slot, found.layout != NULL);
    }
}

static void resolve_batch(const resolver *self, const ferry_zone *zone, ferry_slot **slots,
                          size_t count) {
    uint64_t addresses[FERRY_LOOKUP_BATCH];
    ferry_cursor found[FERRY_LOOKUP_BATCH];
    for (size_t i = 0; i < count; i++) {
        addresses[i] = slots[i]->value + slots[i]->anchor;
    }
    ferry_find_all(self->layout, addresses, count, found);
    for (size_t i = 0; i < count; i++) {
        ferry_slot *slot = slots[i];
        const bool is_simple =
            ferry_kind(slot) == FERRY_SLOT_POINTER || ferry_kind(slot) == FERRY_SLOT_REFERENCE;
        if (is_simple && found[i].segment != NULL &&
            (found[i].segment->key & (FERRY_MAY_UP | FERRY_MATRIX_ROW)) == FERRY_MAY_UP) {
            slot->target = slot->value + ferry_shift(found[i]);
        } else {
            resolve_slot(self, zone->start + ferry_slot_offset(slot), slot, found[i]);
        }
    }
}

static ferry_status resolve_zone(void *argument, unsigned worker, size_t index) {
    resolver *self = argument;
    ferry_zone *zone = &self->layout->zones[index];
    ferry_slot *batch[FERRY_LOOKUP_BATCH];
    size_t count = 0;
    (void)worker;
    if (!ferry_zone_unshare(zone, &self->allocator, FERRY_SLOTS_BLOCK)) {
        return FERRY_E_HOST_MEMORY;
    }
    if (zone->slot_kinds == 1U << FERRY_SLOT_RELATIVE) {
        return FERRY_OK;
    }
    for (size_t i = 0; i < zone->slot_count; i++) {
        ferry_slot *slot = &zone->slots[i];
        ferry_prefetch_ahead(slot);
        if (leads_somewhere(slot)) {
            batch[count++] = slot;
        } else if (ferry_kind(slot) != FERRY_SLOT_RELATIVE) {
            resolve_slot(self, zone->start + ferry_slot_offset(slot), slot, (ferry_cursor){0});
        }
        if (count == FERRY_LOOKUP_BATCH || (count != 0 && i + 1 == zone->slot_count)) {
            resolve_batch(self, zone, batch, count);
            count = 0;
        }
    }
    return FERRY_OK;
}

bool ferry_find_base(const ferry_layout *layout, const ferry_slot *relative, ferry_slot *base,
                     uint64_t *place) {
    *place = relative->anchor;
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        /* Another thread may be setting a relative slot's target, so only its anchor is read. */
        const ferry_slot *slot = ferry_find_slot(layout, *place);
        if (slot == NULL || ferry_kind(slot) != FERRY_SLOT_RELATIVE) {
            return ferry_find_pointer(layout, *place, base) &&
                   ferry_kind(base) <= FERRY_SLOT_SCRATCH;
        }
        *place = slot->anchor;
    }
    return false;
}

/* A plain pointer's record is made only when its zone moves, so the host's value is read here. */
static bool resolve_base(const ferry_layout *layout, const ferry_slot *relative, ferry_slot *base) {
    uint64_t place = relative->anchor;
    ferry_pointer_state state = ferry_plain_pointer_state(layout, place);
    if (state == FERRY_NOT_PLAIN) {
        if (!ferry_find_base(layout, relative, base, &place)) {
            return false;
        }
        state = ferry_plain_pointer_state(layout, place);
    }
    if (state != FERRY_NOT_PLAIN) {
        base->value = state == FERRY_PLAIN_NULL ? 0 : ferry_load(ferry_bytes_at(place), 8);
        const ferry_cursor found = ferry_find(layout, base->value);
        base->target = found.segment == NULL ? 0 : base->value + ferry_shift(found);
    }
    return true;
}

/* Most bases are a plain pointer just before the slot, to the start of a segment. */
typedef struct base_finder {
    const ferry_zone *zone;
    const ferry_pointer_group *group; /* only moves on */
    ferry_zone_view targets;
} base_finder;

FERRY_INLINE bool try_nearby_base(base_finder *self, uint64_t place, ferry_slot *base) {
    const uint64_t offset = place - self->zone->start;
    if (self->group == NULL || offset >= FERRY_ZONE_SIZE || offset % sizeof(void *) != 0) {
        return false;
    }
    const ferry_pointer_group *end = self->zone->groups + self->zone->group_count;
    while (self->group != end && self->group->offset + FERRY_GROUP_SIZE <= offset) {
        self->group++;
    }
    if (self->group == end || self->group->offset > offset ||
        (self->group->non_null >> offset / 8 % 64 & 1) == 0) {
        return false;
    }
    ferry_prefetch_ahead(ferry_bytes_at(place));
    base->value = ferry_load(ferry_bytes_at(place), sizeof(void *));
    const ferry_segment *segment = ferry_try_start(&self->targets, base->value);
    base->target = segment == NULL ? 0 : ferry_target(segment);
    return segment != NULL;
}

static ferry_status resolve_relative_slots(void *argument, unsigned worker, size_t index) {
    const resolver *self = argument;
    const ferry_zone *zone = &self->layout->zones[index];
    uint64_t known = 0; /* the anchor that `base` belongs to */
    ferry_slot base = {0};
    base_finder finder = {zone, zone->groups, {0}};
    (void)worker;
    for (size_t i = 0; i < zone->slot_count; i++) {
        ferry_slot *slot = &zone->slots[i];
        ferry_prefetch_ahead(slot);
        if (ferry_kind(slot) != FERRY_SLOT_RELATIVE) {
            continue;
        }
        if (slot->anchor != known && !try_nearby_base(&finder, slot->anchor, &base)) {
            if (!resolve_base(self->layout, slot, &base)) {
                (void)ferry_layout_note_fault(self->layout, FERRY_FAULT_NO_BASE,
                                              zone->start + ferry_slot_offset(slot));
            }
            finder.targets = ferry_view_zone(ferry_zone_at(self->layout, base.value));
        }
        known = slot->anchor;
        slot->target = ferry_keep_distance(slot->value, base.value, base.target);
    }
    return FERRY_OK;
}

static void aim_at_buffers(const ferry_layout *layout) {
    for (size_t i = 0; i < layout->buffers.count; i++) {
        const ferry_buffer *buffer = &layout->buffers.items[i];
        ferry_slot *slot = ferry_is_matrix(buffer) ? NULL : ferry_find_slot(layout, buffer->place);
        if (slot != NULL && ferry_kind(slot) == buffer->kind) {
            slot->target = buffer->target;
        }
    }
}

static void check_ties(ferry_layout *layout) {
    for (size_t i = 0; i < layout->ties.count; i++) {
        const ferry_tie *tie = &layout->ties.items[i];
        const ferry_cursor first = ferry_find(layout, tie->first);
        const ferry_cursor second = ferry_find(layout, tie->second);
        if (first.segment && second.segment && ferry_shift(first) != ferry_shift(second)) {
            (void)ferry_layout_note_fault(layout, FERRY_FAULT_CONFLICT, tie->place);
        }
    }
}

ferry_status ferry_resolve_slots(ferry_layout *layout, const ferry_resolution *how,
                                 unsigned threads) {
    resolver self = {layout, how, FERRY_SLAB_ALLOCATOR_INIT};
    check_ties(layout);
    if (layout->slot_count == 0) {
        return ferry_layout_status(layout);
    }
    threads = ferry_layout_threads(layout, threads);
    layout->changes |= FERRY_SLOTS_BLOCK;
    const ferry_status status = ferry_parallel(threads, layout->zone_count, resolve_zone, &self);
    ferry_slab_allocator_free(&self.allocator);
    FERRY_TRY(status);
    FERRY_TRY(ferry_layout_status(layout));
    aim_at_buffers(layout);
    if (ferry_has_slots_of(layout, FERRY_SLOT_RELATIVE)) {
        FERRY_TRY(ferry_parallel(threads, layout->zone_count, resolve_relative_slots, &self));
    }
    return ferry_layout_status(layout);
}

/* What lies past a single object is another object, unless the pointer's count is 0. */
static bool may_lead_to_end(const ferry_slot *slot, ferry_cursor at) {
    return ferry_kind(slot) == FERRY_SLOT_EMPTY ||
           (ferry_kind(slot) != FERRY_SLOT_OPTIONAL && ferry_is_at(at, FERRY_OWNS_END));
}

bool ferry_retranslate(ferry_translator translator, const ferry_slot *slot, uint64_t value,
                       uint64_t *result) {
    *result = value;
    if (value == 0 || ferry_kind(slot) == FERRY_SLOT_KEEP) {
        return true;
    }
    const uint64_t address = value + slot->anchor;
    ferry_translation found = ferry_translate(translator, address);
    if (found.layout == NULL) {
        found = ferry_translate(translator, address - 1);
        found = may_lead_to_end(slot, found.at) ? found : (ferry_translation){0};
    }
    *result += found.shift;
    return found.layout != NULL;
}
