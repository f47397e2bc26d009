#include "api/patches.h"

#include "base/error.h"
#include "layout/relative.h"
#include "transfer/batch.h"

typedef struct patcher {
    const ferry_copy *copy;
    const ferry_shape *shape;
    uint64_t *device_values; /* of the copy's slots; NULL if no memory moves */
} patcher;

/* Adopted memory is sent anew, and may be gone from the device. */
static ferry_status read_device_values(ferry_copy *copy, uint64_t *values) {
    const ferry_shape *old = &copy->shape;
    ferry_batch batch = {
        .link = &copy->link, .kind = FERRY_MOVE_DOWN, .is_large = old->slots.count > FERRY_SLICE};
    for (size_t i = 0; i < old->slots.count; i++) {
        const ferry_record *slot = &old->slots.records[i];
        const ferry_record *holder = ferry_map_cover(&old->segments, ferry_start(slot));
        values[i] = slot->target;
        if (!ferry_is_hidden(slot) && !ferry_has(holder, FERRY_ADOPTED)) {
            ferry_batch_add(&batch, (ferry_move){ferry_address_of(&values[i]),
                                                 ferry_translate(holder, ferry_start(slot)),
                                                 sizeof *values, 0});
        }
    }
    return ferry_batch_end(&batch);
}

static uint64_t device_value(const void *argument, const ferry_record *old) {
    const patcher *self = argument;
    return self->device_values == NULL ? old->target
                                       : self->device_values[old - self->copy->shape.slots.records];
}

static uint64_t host_value(const void *argument, const ferry_record *slot) {
    const patcher *self = argument;
    const ferry_retranslation down = {&self->copy->shape, &self->copy->by_device, true,
                                      device_value, self};
    const ferry_record *old = ferry_map_at(&self->copy->shape.slots, ferry_start(slot));
    uint64_t host = 0;
    if (old == NULL || old->value != slot->value) {
        return slot->value;
    }
    return ferry_retranslate(&down, old, &host) ? host : UINT64_MAX;
}

/* Sets the bits that the slot is to have. False if the device has them, or a kernel's that stay. */
static bool needs_patch(const patcher *self, const ferry_record *slot, const ferry_record *old,
                        uint64_t *bits) {
    *bits = slot->target;
    if (old == NULL || ferry_kind(slot) == FERRY_SLOT_VALUE ||
        (old->value != slot->value && !ferry_is_hidden(slot))) {
        return true;
    }
    const uint64_t current = device_value(self, old);
    if (current == old->target) {
        return old->target != slot->target;
    }
    const ferry_atlas atlas = {&self->shape->segments, 0, self->copy->by_host.next};
    const ferry_retranslation up = {self->shape, &atlas, false, host_value, self};
    return ferry_retranslate(&up, slot, bits) && *bits != current;
}

static ferry_status list_patches(const patcher *self, ferry_patches *patches) {
    const ferry_map *old_slots = &self->copy->shape.slots;
    size_t index = 0;
    for (size_t i = 0; i < self->shape->slots.count; i++) {
        const ferry_record *slot = &self->shape->slots.records[i];
        index = ferry_map_seek(old_slots, index, ferry_start(slot));
        const bool is_old = index < old_slots->count &&
                            ferry_start(&old_slots->records[index]) == ferry_start(slot);
        ferry_record patch = {0, {ferry_width(slot)}, 0};
        if (!needs_patch(self, slot, is_old ? &old_slots->records[index] : NULL, &patch.target)) {
            continue;
        }
        const ferry_record *holder = ferry_map_cover(&self->shape->segments, ferry_start(slot));
        patch.key = ferry_key(ferry_translate(holder, ferry_start(slot)), 0);
        if (ferry_has(holder, FERRY_UP) && !ferry_has(holder, FERRY_MARKED) &&
            !FERRY_LIST_ADD(patches, patch)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    return FERRY_OK;
}

ferry_status ferry_find_patches(ferry_copy *copy, const ferry_shape *shape, bool does_memory_move,
                                ferry_patches *patches) {
    patcher self = {copy, shape, NULL};
    ferry_status status = FERRY_OK;
    if (does_memory_move) {
        FERRY_TRY(ferry_copy_reverse(copy));
        self.device_values = ferry_allocate(copy->shape.slots.count * sizeof(uint64_t));
        status = self.device_values == NULL ? FERRY_E_HOST_MEMORY
                                            : read_device_values(copy, self.device_values);
    }
    if (status == FERRY_OK) {
        status = list_patches(&self, patches);
    }
    ferry_release(self.device_values);
    return status;
}

ferry_status ferry_send_patches(ferry_link *link, const ferry_patches *patches) {
    ferry_batch batch = {.link = link, .kind = FERRY_MOVE_UP};
    for (size_t i = 0; i < patches->count; i++) {
        const ferry_record *patch = &patches->items[i];
        ferry_batch_add(&batch, (ferry_move){ferry_start(patch), ferry_address_of(&patch->target),
                                             patch->size, 0});
    }
    return ferry_batch_end(&batch);
}
