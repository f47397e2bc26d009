#include "layout/slots.h"

#include "base/crew.h"
#include "base/error.h"
#include "layout/relative.h"

typedef struct resolver {
    ferry_shape *shape;
    const ferry_resolution *how;
    ferry_atlas everywhere;
    atomic_bool has_duplicates;
} resolver;

FERRY_HOT uint64_t anchor_address(const ferry_record *slot) {
    return slot->value + slot->target; /* the target is still the anchor, or 0 */
}

/* Gives whether the pointer led to a segment, and leaves the value itself as the target if not. */
static bool look_up(const resolver *self, ferry_record *slot) {
    const ferry_slot_kind kind = ferry_kind(slot);
    const uint64_t address = anchor_address(slot);
    const ferry_atlas *atlas = kind == FERRY_SLOT_BASE ? self->how->elsewhere : &self->everywhere;
    const ferry_record *segment = ferry_atlas_cover(atlas, address, NULL);
    if (segment == NULL && kind == FERRY_SLOT_EMPTY) {
        segment = ferry_atlas_cover(atlas, address - 1, NULL);
    }
    const bool is_reference = kind == FERRY_SLOT_REFERENCE || kind == FERRY_SLOT_OPTIONAL;
    if (segment != NULL && is_reference && ferry_has(segment, FERRY_MATRIX_ROW)) {
        (void)ferry_shape_blame(self->shape, FERRY_FAULT_INTO_MATRIX, ferry_start(slot));
    }
    slot->target = segment == NULL ? slot->value : ferry_translate(segment, slot->value);
    return segment != NULL;
}

static void resolve_uncommon(const resolver *self, ferry_record *slot) {
    const ferry_slot_kind kind = ferry_kind(slot);
    const bool leads_somewhere = slot->value != 0 && kind <= FERRY_SLOT_EMPTY &&
                                 kind != FERRY_SLOT_RELATIVE && kind != FERRY_SLOT_OUTPUT;
    const bool is_found = leads_somewhere && look_up(self, slot);
    if (!leads_somewhere) {
        slot->target = kind == FERRY_SLOT_SCRATCH ? 0 : slot->value;
    } else if (!is_found && kind == FERRY_SLOT_OPTIONAL) {
        slot->target = 0;
    } else if (!is_found && kind != FERRY_SLOT_EMPTY) {
        (void)ferry_shape_blame(self->shape, FERRY_FAULT_DANGLING, ferry_start(slot));
    }
    if (kind >= FERRY_SLOT_OPTIONAL && self->how->amend != NULL) {
        self->how->amend(self->how->argument, slot, is_found);
    }
}

/* Pointers whose targets were not behind the one before, and so need a search. */
typedef struct search_batch {
    ferry_record *slots[FERRY_LOOKUP_BATCH];
    uint64_t addresses[FERRY_LOOKUP_BATCH];
    size_t count;
    size_t expected; /* the segment behind the last that was found */
} search_batch;

static void search(const resolver *self, search_batch *batch) {
    const ferry_map *segments = &self->shape->segments;
    size_t ranks[FERRY_LOOKUP_BATCH];
    ferry_map_rank_all(segments, batch->addresses, batch->count, ranks);
    for (size_t i = 0; i < batch->count; i++) {
        ferry_record *slot = batch->slots[i];
        if (ranks[i] != 0 && ferry_covers(&segments->records[ranks[i] - 1], batch->addresses[i])) {
            slot->target = ferry_translate(&segments->records[ranks[i] - 1], slot->value);
        } else {
            resolve_uncommon(self, slot);
        }
        batch->expected = ranks[i];
    }
    batch->count = 0;
}

FERRY_HOT void resolve_pointer(const resolver *self, search_batch *batch, ferry_record *slot) {
    const ferry_map *segments = &self->shape->segments;
    const uint64_t address = anchor_address(slot);
    if (batch->expected < segments->count &&
        ferry_covers(&segments->records[batch->expected], address)) {
        ferry_prefetch_ahead(&segments->records[batch->expected]);
        slot->target = ferry_translate(&segments->records[batch->expected++], slot->value);
        return;
    }
    batch->slots[batch->count] = slot;
    batch->addresses[batch->count++] = address;
    if (batch->count == FERRY_LOOKUP_BATCH) {
        search(self, batch);
    }
}

/* Moves `holder` on to the segment in which the slot starts. False if the slot is not all inside.
 */
static bool find_holder(const ferry_map *segments, size_t *holder, const ferry_record *slot) {
    *holder = ferry_map_seek(segments, *holder, ferry_start(slot) + 1);
    if (*holder == 0 || !ferry_covers(&segments->records[--*holder], ferry_start(slot))) {
        return false;
    }
    size_t last = *holder;
    while (ferry_end(&segments->records[last]) < ferry_slot_end(slot)) {
        if (!ferry_map_continues(segments, ++last)) {
            return false;
        }
    }
    return true;
}

FERRY_HOT bool lies_in(const ferry_map *segments, size_t index, const ferry_record *slot) {
    return index < segments->count && ferry_start(slot) >= ferry_start(&segments->records[index]) &&
           ferry_slot_end(slot) <= ferry_end(&segments->records[index]);
}

FERRY_HOT void check_holder(const resolver *self, size_t *holder, const ferry_record *slot) {
    const ferry_map *segments = &self->shape->segments;
    if (lies_in(segments, *holder, slot)) {
        return;
    }
    if (lies_in(segments, *holder + 1, slot)) {
        ferry_prefetch_ahead(&segments->records[++*holder]);
    } else if (!find_holder(segments, holder, slot)) {
        (void)ferry_shape_blame(self->shape, FERRY_FAULT_OUTSIDE, 0);
    }
}

static ferry_status resolve_slice(void *argument, unsigned seat, size_t slice) {
    resolver *self = argument;
    ferry_record *first = self->shape->slots.records + slice * FERRY_SLICE;
    const ferry_record *end =
        self->shape->slots.records + ferry_slice_end(&self->shape->slots, slice);
    uint64_t reach = slice == 0 ? 0 : ferry_slot_end(first - 1);
    size_t holder = 0;
    unsigned kinds = 0;
    bool has_duplicates = false;
    search_batch batch;
    batch.count = 0;
    batch.expected = 0;
    (void)seat;
    for (ferry_record *slot = first; slot < end; slot++) {
        ferry_prefetch_ahead(slot);
        check_holder(self, &holder, slot);
        has_duplicates |= ferry_start(slot) < reach;
        reach = ferry_slot_end(slot);
        kinds |= 1U << ferry_kind(slot);
        if (ferry_kind(slot) != FERRY_SLOT_POINTER) {
            resolve_uncommon(self, slot);
        } else if (slot->value != 0) {
            resolve_pointer(self, &batch, slot);
        }
    }
    search(self, &batch);
    self->shape->slot_kinds |= kinds;
    if (has_duplicates) {
        self->has_duplicates = true;
    }
    return FERRY_OK;
}

/* Folds a slot into one that it overlaps. False if they contradict each other. */
static bool fold(ferry_record *kept, const ferry_record *slot) {
    const ferry_slot_kind kept_kind = ferry_kind(kept);
    const ferry_slot_kind kind = ferry_kind(slot);
    if (kept_kind == FERRY_SLOT_BLANK && kind == FERRY_SLOT_BLANK) {
        const size_t width =
            ferry_max(ferry_slot_end(kept), ferry_slot_end(slot)) - ferry_start(kept);
        kept->key = ferry_key(ferry_start(kept), ferry_slot_tag(kind, ferry_min(width, 8)));
        return width <= 8;
    }
    if (ferry_start(kept) != ferry_start(slot) || ferry_width(kept) != ferry_width(slot)) {
        return false;
    }
    if (kept_kind == kind) {
        return kept->target == slot->target || kind == FERRY_SLOT_EMPTY;
    }
    if (kind < kept_kind) {
        *kept = *slot;
    }
    return kept_kind < FERRY_SLOT_KEEP && kind < FERRY_SLOT_KEEP;
}

static void drop_duplicates(ferry_shape *shape) {
    ferry_record *slots = shape->slots.records;
    size_t count = 1;
    for (size_t i = 1; i < shape->slots.count; i++) {
        if (ferry_start(&slots[i]) >= ferry_slot_end(&slots[count - 1])) {
            slots[count++] = slots[i];
        } else if (!fold(&slots[count - 1], &slots[i])) {
            (void)ferry_shape_blame(shape, FERRY_FAULT_CONFLICT, ferry_start(&slots[i]));
        }
    }
    shape->slots.count = count;
}

static void aim_at_annexes(ferry_shape *shape) {
    size_t index = 0;
    for (size_t i = 0; i < shape->annexes.count && !ferry_is_matrix(&shape->annexes.items[i]);
         i++) {
        index = ferry_map_seek(&shape->slots, index, shape->annexes.items[i].place);
        shape->slots.records[index].target = shape->annexes.items[i].target;
    }
}

ferry_status ferry_shape_resolve(ferry_shape *shape, const ferry_resolution *how,
                                 unsigned threads) {
    resolver self = {shape, how, {&shape->segments, 0, how->elsewhere}, false};
    FERRY_TRY(ferry_parallel(threads, ferry_slice_count(&shape->slots), resolve_slice, &self));
    if (self.has_duplicates) {
        drop_duplicates(shape);
    }
    FERRY_TRY(ferry_shape_status(shape));
    aim_at_annexes(shape);
    return ferry_has_slots_of(shape, FERRY_SLOT_RELATIVE) ? ferry_shape_tie(shape, threads)
                                                          : FERRY_OK;
}
