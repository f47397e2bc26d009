/* Held bytes are not sent. Where they move, the device copies them, and their pointers go along. */
#include "api/parts/part.h"
#include "device/scatter.h"
#include "layout/search/pointers.h"

typedef struct held_move {
    ferry_span from;    /* on the device, with the spare room */
    uint64_t on_device; /* how far it moves */
    uint64_t on_host;
    const ferry_held *held;
    uint64_t flags; /* for reading it */
    bool owns_end;  /* no declared byte lies there, to which a reference would lead */
} held_move;

typedef struct carried_pointer {
    ferry_listed_pointer listed;
    uint64_t current; /* on the device */
    uint64_t recorded;
    const held_move *followed; /* by its recorded value */
    const held_move *move;
} carried_pointer;

typedef struct carrier {
    ferry_part *part;
    FERRY_LIST(held_move) moves;
    FERRY_LIST(carried_pointer) carried;
    const held_move *move; /* whose pointers are being visited */
} carrier;

static ferry_status list_moves(carrier *self) {
    ferry_part *part = self->part;
    for (size_t i = 0; i < part->held.count; i++) {
        const ferry_held *held = &part->held.items[i];
        const ferry_cursor old = ferry_find(part->edit.layout, held->old_start);
        if (held->size == 0 || old.segment == NULL) {
            continue;
        }
        const uint64_t from = held->old_start + ferry_shift(old);
        const uint64_t to =
            held->start + ferry_shift(ferry_find_known(part->edit.part, held->start));
        const ferry_cursor behind =
            ferry_find(part->edit.layout, held->old_start + held->old_capacity);
        const held_move move = {{from, from + held->old_capacity},
                                to - from,
                                held->start - held->old_start,
                                held,
                                ferry_has(old.segment, FERRY_OPAQUE) ? FERRY_MOVE_BY_KERNEL : 0,
                                behind.segment == NULL || ferry_shift(behind) != ferry_shift(old)};
        if (to != from &&
            !(FERRY_LIST_ADD(&self->moves, move) &&
              FERRY_LIST_ADD(&part->plan.copies, (ferry_move){to, from, held->size, move.flags}))) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    FERRY_SORT_BY_ADDRESS(&self->moves);
    return FERRY_OK;
}

/* The move that takes along what these bits of the slot lead to on the device, or NULL. */
static const held_move *find_move(const carrier *self, const ferry_slot *slot, uint64_t bits) {
    const ferry_slot_kind kind = ferry_kind(slot);
    const uint64_t address = bits + (kind == FERRY_SLOT_RELATIVE ? 0 : slot->anchor);
    size_t low = 0;
    for (size_t high = self->moves.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const bool is_before = self->moves.items[middle].from.start <= address;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    const held_move *move =
        low == 0 || kind >= FERRY_SLOT_KEEP ? NULL : &self->moves.items[low - 1];
    if (move == NULL) {
        return NULL;
    }
    const bool takes_end =
        kind == FERRY_SLOT_RELATIVE || (kind != FERRY_SLOT_POINTER && move->owns_end);
    return address < move->from.end + takes_end ? move : NULL;
}

/* An array in a freed object's place may end where something else starts on the device. The
 * pointer's value on the host tells which of the two it means. */
static const held_move *find_recorded_move(const carrier *self, const ferry_slot *slot) {
    const held_move *move = find_move(self, slot, slot->target);
    const bool is_end = move != NULL && ferry_kind(slot) != FERRY_SLOT_RELATIVE &&
                        slot->target + slot->anchor == move->from.end;
    return !is_end || slot->value + slot->anchor == move->held->old_start + move->held->old_capacity
               ? move
               : NULL;
}

static ferry_status carry_pointer(void *argument, uint64_t old_place, const ferry_slot *old) {
    carrier *self = argument;
    const uint64_t place = old_place + self->move->on_host;
    const held_move *followed = find_recorded_move(self, old);
    const bool is_plain =
        ferry_is_plain(self->part->edit.layout, old_place) && place % sizeof(void *) == 0;
    carried_pointer pointer = {
        {place, *old, is_plain}, old->target, old->target, followed, self->move};
    ferry_slot *slot = &pointer.listed.slot;
    slot->anchor += ferry_kind(old) == FERRY_SLOT_RELATIVE ? self->move->on_host : 0;
    slot->value += followed != NULL ? followed->on_host : 0;
    slot->target += followed != NULL ? followed->on_device : 0;
    /* A host-only member is cut where a zone ends. */
    for (uint64_t end = place + ferry_width(old); pointer.listed.place < end;
         pointer.listed.place += ferry_width(slot)) {
        const uint64_t start = pointer.listed.place;
        const uint64_t limit = ferry_kind(old) == FERRY_SLOT_HOST_ONLY
                                   ? ferry_zone_start(start) + FERRY_ZONE_SIZE
                                   : end;
        slot->key = ferry_key(start, ferry_min(end, limit) - start, ferry_kind(old));
        if (!ferry_spans_have(&self->part->sent, start) &&
            !FERRY_LIST_ADD(&self->carried, pointer)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    return FERRY_OK;
}

static ferry_status read_carried(carrier *self) {
    const ferry_layout *layout = self->part->edit.part;
    ferry_scatter scatter = {.use = &self->part->call->copy->use,
                             .kind = FERRY_MOVE_DOWN,
                             .is_large = self->carried.count > 4096};
    for (size_t i = 0; i < self->carried.count; i++) {
        carried_pointer *pointer = &self->carried.items[i];
        const uint64_t device =
            pointer->listed.place + ferry_shift(ferry_find_known(layout, pointer->listed.place));
        if (!ferry_is_hidden(&pointer->listed.slot)) {
            ferry_scatter_add(&scatter, (ferry_move){ferry_address_of(&pointer->current),
                                                     device - pointer->move->on_device,
                                                     ferry_width(&pointer->listed.slot),
                                                     pointer->move->flags});
        }
    }
    return ferry_scatter_end(&scatter);
}

static bool add_patch(ferry_part *part, uint64_t place, const ferry_slot *slot,
                      const uint64_t *bits) {
    const ferry_cursor at = ferry_find_known(part->edit.part, place);
    const bool is_opaque = ferry_stays(part->edit.layout, at) &&
                           ferry_is_at(ferry_find(part->edit.layout, place), FERRY_OPAQUE);
    const ferry_move move = {place + ferry_shift(at), ferry_address_of(bits), ferry_width(slot),
                             is_opaque ? FERRY_MOVE_BY_KERNEL : 0};
    return ferry_kind(slot) == FERRY_SLOT_HOST_ONLY ||
           FERRY_LIST_ADD(&part->plan.plain_sends, move);
}

/* Whether the host has changed a pointer that the part declares in held bytes. */
static bool is_changed(const carrier *self, const ferry_listed_pointer *declared) {
    const carried_pointer *carried = FERRY_FIND_BY_ADDRESS(&self->carried, declared->place);
    ferry_slot old = {0};
    if (carried != NULL) {
        return carried->listed.slot.target != declared->slot.target;
    }
    return !ferry_find_pointer(self->part->edit.layout, declared->place, &old) ||
           old.target != declared->slot.target;
}

/* The patches read their bits from `bits`, which has room for all of them. */
static bool patch_pointers(carrier *self, uint64_t *bits) {
    ferry_part *part = self->part;
    ferry_listed_pointers *pointers = &part->edit.pointers;
    const ferry_listed_pointers declared = *pointers;
    bool is_done = true;
    for (size_t i = 0; i < declared.count && is_done; i++) {
        const ferry_listed_pointer *pointer = &declared.items[i];
        if (!ferry_spans_have(&part->sent, pointer->place) && is_changed(self, pointer)) {
            *bits = pointer->slot.target;
            is_done = add_patch(part, pointer->place, &pointer->slot, bits++);
        }
    }
    for (size_t i = 0; i < self->carried.count && is_done; i++) {
        const carried_pointer *pointer = &self->carried.items[i];
        const ferry_listed_pointer *own = FERRY_FIND_BY_ADDRESS(&declared, pointer->listed.place);
        const held_move *followed = pointer->current == pointer->recorded
                                        ? pointer->followed
                                        : find_move(self, &pointer->listed.slot, pointer->current);
        if (i != 0 && pointer[-1].listed.place == pointer->listed.place) {
            continue;
        }
        if (own == NULL) {
            pointers->items[pointers->count++] = pointer->listed;
        }
        if (followed != NULL && (own == NULL || own->slot.target == pointer->listed.slot.target)) {
            *bits = pointer->current + followed->on_device;
            is_done = add_patch(part, pointer->listed.place, &pointer->listed.slot, bits++);
        }
    }
    if (declared.count != pointers->count) {
        FERRY_SORT_BY_ADDRESS(pointers);
    }
    return is_done;
}

/* The distance by which the host has moved held bytes, or 0. */
static uint64_t host_move_of(const carrier *self, uint64_t address) {
    const ferry_slot plain = {.key = FERRY_SLOT_POINTER};
    const ferry_cursor at = ferry_spans_have(&self->part->edit.vacated, address)
                                ? ferry_find(self->part->edit.layout, address)
                                : (ferry_cursor){0};
    const held_move *move =
        at.segment == NULL ? NULL : find_move(self, &plain, address + ferry_shift(at));
    return move == NULL ? 0 : move->on_host;
}

/* The layout's lists know buffers and spare rooms by the host addresses of their holders. */
static bool carry_lists(const carrier *self) {
    const ferry_layout *old = self->part->edit.layout;
    ferry_layout *layout = &self->part->call->layout;
    const ferry_buffers declared = layout->buffers;
    bool is_done = true;
    for (size_t i = 0; i < old->buffers.count && is_done; i++) {
        ferry_buffer buffer = old->buffers.items[i];
        const uint64_t distance = ferry_is_matrix(&buffer) ? 0 : host_move_of(self, buffer.place);
        const ferry_buffers own = {layout->buffers.items, declared.count, declared.count};
        buffer.place += distance;
        buffer.pitch_place += buffer.pitch_place != 0 ? distance : 0;
        buffer.is_kept = false;
        is_done = distance == 0 || ferry_buffers_find(&own, &buffer) != NULL ||
                  FERRY_LIST_ADD(&layout->buffers, buffer);
    }
    for (size_t i = 0; i < old->spare_rooms.count && is_done; i++) {
        ferry_spare_room room = old->spare_rooms.items[i];
        const uint64_t distance = host_move_of(self, room.object);
        room.object += distance;
        is_done = distance == 0 || FERRY_LIST_ADD(&layout->spare_rooms, room);
    }
    ferry_buffers_sort(&layout->buffers);
    FERRY_SORT_BY_ADDRESS(&layout->spare_rooms);
    return is_done;
}

static ferry_status carry(carrier *self) {
    ferry_part *part = self->part;
    FERRY_TRY(list_moves(self));
    for (size_t i = 0; i < self->moves.count; i++) {
        self->move = &self->moves.items[i];
        const ferry_held *held = self->move->held;
        FERRY_TRY(ferry_visit_pointers(part->edit.layout,
                                       (ferry_span){held->old_start, held->old_start + held->size},
                                       carry_pointer, self));
    }
    FERRY_SORT_BY_ADDRESS(&self->carried);
    FERRY_TRY(read_carried(self));
    part->patch_bits =
        ferry_allocate((part->edit.pointers.count + self->carried.count) * sizeof(uint64_t));
    const bool is_done =
        part->patch_bits != NULL && FERRY_LIST_RESERVE(&part->edit.pointers, self->carried.count) &&
        patch_pointers(self, part->patch_bits) && (self->carried.count == 0 || carry_lists(self));
    return is_done ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

ferry_status ferry_carry_held(ferry_part *part) {
    carrier self = {.part = part};
    const ferry_status status = part->held.count == 0 ? FERRY_OK : carry(&self);
    FERRY_LIST_FREE(&self.moves);
    FERRY_LIST_FREE(&self.carried);
    return status;
}
