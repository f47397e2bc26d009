#include "api/range/appended.h"

#include "fetch/pull_source.h"
#include "inspect/explain.h"
#include "layout/search/pointers.h"

#include <inttypes.h>
#include <stdlib.h>

typedef FERRY_LIST(ferry_slot) slot_list;

static bool is_spare(const ferry_layout *layout, uint64_t place) {
    return !ferry_is_at(ferry_find(layout, place), FERRY_TRAVELS) && !ferry_is_plain(layout, place);
}

/* From the host to the sending side. */
static uint64_t shift_of(const ferry_room_search *self, uint64_t host) {
    return self->is_downward ? ferry_shift(ferry_find_known(&self->call->copy->layout, host)) : 0;
}

/* A host-only member may reach into the range from far before it. */
static bool is_searched(const ferry_room_search *self, ferry_span place, ferry_slot_kind kind) {
    return kind == FERRY_SLOT_HOST_ONLY
               ? place.start < self->range.end && place.end > self->range.start
               : ferry_span_holds(self->span, place.start, 1);
}

/* A pointer starts as NULL on both sides, so that the range call translates any other value. */
static ferry_status add_found(void *argument, uint64_t walked, const ferry_slot *found) {
    ferry_room_search *self = argument;
    const uint64_t place = walked - shift_of(self, self->span.start);
    ferry_appended_slot slot = {{place, place + ferry_width(found)},
                                ferry_kind(found),
                                ferry_is_hidden(found) ? found->value : 0,
                                found->anchor};
    if (!is_searched(self, slot.place, slot.kind)) {
        return FERRY_OK;
    }
    const bool needs_memory =
        slot.kind == FERRY_SLOT_OUTPUT || (slot.kind == FERRY_SLOT_SCRATCH && !self->is_downward);
    if (needs_memory && is_spare(&self->call->copy->layout, place)) {
        return ferry_fail(FERRY_E_POINTER,
                          "the pointer at 0x%" PRIx64
                          " needs new device memory; ferry_push can bring its target",
                          place);
    }
    if (slot.kind == FERRY_SLOT_HOST_ONLY) {
        slot.place.start = ferry_max(slot.place.start, self->range.start);
        slot.place.end = ferry_min(slot.place.end, self->range.end);
    } else if (slot.kind == FERRY_SLOT_RELATIVE && self->is_downward) {
        slot.anchor =
            ferry_address_of(ferry_host_address(self->call->copy, ferry_bytes_at(found->anchor)));
    }
    return FERRY_LIST_ADD(&self->slots, slot) ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

/* The range's first whole element becomes the sample, if the vector's size includes it. */
static void choose_sample(const ferry_room_search *self) {
    ferry_spare_room *room = self->room;
    const uint64_t element = ferry_element_at(room, self->range.start + room->element_size - 1);
    if (ferry_span_holds(self->range, element, room->element_size) &&
        ferry_is_at(ferry_find(&self->call->layout, element + shift_of(self, element)),
                    FERRY_TRAVELS)) {
        room->sample = element;
    }
}

static ferry_status describe_holder(ferry_room_search *self) {
    ferry_call *call = self->call;
    const uint64_t shift = shift_of(self, self->span.start);
    const ferry_span walked = {self->room->vector + shift, self->span.end + shift};
    call->params.type = self->room->type;
    call->params.root = self->room->object + shift_of(self, self->room->object);
    call->params.count = 1;
    call->params.is_input = false;
    call->params.enters_only_root = true;
    call->params.range = (ferry_span){self->range.start + shift, walked.end};
    call->params.copy_layout = &call->copy->layout;
    FERRY_TRY(ferry_explain_walk(&call->params, ferry_call_walk(call)));
    FERRY_TRY(ferry_call_explain(call, ferry_call_build(call, &call->result.logs,
                                                        (ferry_build_params){.is_partial = true})));
    FERRY_TRY(ferry_visit_pointers(&call->layout, walked, add_found, self));
    choose_sample(self);
    return FERRY_OK;
}

static ferry_status describe_on_device(ferry_room_search *self) {
    ferry_call *call = self->call;
    ferry_copy *copy = call->copy;
    ferry_pull_source pull;
    ferry_device_source_init(&pull.device, &copy->use, &call->mappings, copy->layout.base);
    ferry_pull_source_init(&pull, &copy->layout, NULL);
    call->params.source = &pull.device.source;
    const ferry_status status = describe_holder(self);
    pull.device.source.forget(&pull.device.source);
    call->params.source = NULL;
    return status;
}

/* What an earlier range call found there is dropped: the elements may be others by now. */
static bool list_kept_slots(const ferry_room_search *self, const ferry_zone *zone,
                            slot_list *list) {
    for (size_t i = 0; i < zone->slot_count; i++) {
        const ferry_slot *slot = &zone->slots[i];
        const uint64_t place = zone->start + ferry_slot_offset(slot);
        const bool is_dropped =
            is_searched(self, (ferry_span){place, place + ferry_width(slot)}, ferry_kind(slot)) &&
            is_spare(&self->call->copy->layout, place);
        if (!is_dropped && !FERRY_LIST_ADD(list, *slot)) {
            return false;
        }
    }
    return true;
}

/* Takes the search's slots from `*next` on. A host-only one is cut at the zone's end. */
static bool list_new_slots(ferry_room_search *self, const ferry_zone *zone, size_t *next,
                           slot_list *list) {
    const uint64_t zone_end = zone->start + FERRY_ZONE_SIZE;
    while (*next < self->slots.count && self->slots.items[*next].place.start < zone_end) {
        ferry_appended_slot *found = &self->slots.items[*next];
        const uint64_t start = found->place.start;
        const uint64_t end = found->kind == FERRY_SLOT_HOST_ONLY
                                 ? ferry_min(found->place.end, zone_end)
                                 : found->place.end;
        const ferry_slot slot = {ferry_key(start, end - start, found->kind), found->value,
                                 found->value, found->anchor};
        if (is_spare(&self->call->copy->layout, start) && !FERRY_LIST_ADD(list, slot)) {
            return false;
        }
        found->place.start = end;
        *next += end == found->place.end;
    }
    return true;
}

static int compare_slots(const void *first, const void *second) {
    return ferry_compare(((const ferry_slot *)first)->key, ((const ferry_slot *)second)->key);
}

/* After appends they are in order already. */
static void sort_slots(slot_list *list) {
    size_t sorted = 1;
    while (sorted < list->count && list->items[sorted - 1].key < list->items[sorted].key) {
        sorted++;
    }
    if (sorted < list->count) {
        qsort(list->items, list->count, sizeof *list->items, compare_slots);
    }
}

static bool replace_zone_slots(ferry_room_search *self, ferry_zone *zone, size_t *next,
                               ferry_slab_allocator *allocator) {
    ferry_slot *old = zone->slots;
    slot_list list = {0};
    bool is_replaced =
        list_kept_slots(self, zone, &list) && list_new_slots(self, zone, next, &list);
    sort_slots(&list);
    is_replaced = is_replaced && ferry_zone_set_slots(zone, allocator, list.items, list.count);
    ferry_slab_release(is_replaced ? old : NULL);
    FERRY_LIST_FREE(&list);
    return is_replaced;
}

static ferry_status replace_slots(ferry_room_search *self) {
    ferry_copy *copy = self->call->copy;
    ferry_slab_allocator allocator = FERRY_SLAB_ALLOCATOR_INIT;
    size_t next = 0;
    bool are_replaced = true;
    for (uint64_t at = ferry_zone_start(self->span.start); at < self->span.end && are_replaced;
         at += FERRY_ZONE_SIZE) {
        are_replaced =
            replace_zone_slots(self, ferry_zone_at(&copy->layout, at), &next, &allocator);
    }
    ferry_slab_allocator_free(&allocator);
    pthread_mutex_lock(&copy->lock);
    ferry_layout_add_up(&copy->layout);
    pthread_mutex_unlock(&copy->lock);
    return are_replaced ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

static ferry_status search_room(ferry_room_search *self) {
    bool is_done = false;
    FERRY_TRY(self->is_downward ? ferry_copy_reverse(self->call->copy) : FERRY_OK);
    FERRY_TRY(ferry_search_by_sample(self, &is_done));
    if (!is_done) {
        self->slots.count = 0;
        FERRY_TRY(self->is_downward ? describe_on_device(self) : describe_holder(self));
    }
    return replace_slots(self);
}

/* How many rooms start before the address. */
static size_t count_rooms_before(const ferry_spare_rooms *rooms, uint64_t address) {
    size_t low = 0;
    for (size_t high = rooms->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const bool is_before = rooms->items[middle].span.start < address;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low;
}

ferry_status ferry_find_appended_pointers(ferry_call *call, ferry_span range, bool is_downward) {
    const ferry_spare_rooms *rooms = &call->copy->layout.spare_rooms;
    for (size_t i = count_rooms_before(rooms, range.end);
         i-- > 0 && rooms->items[i].span.end > range.start;) {
        ferry_room_search search = {
            .call = call, .room = &rooms->items[i], .is_downward = is_downward};
        const ferry_span room = search.room->span;
        search.range =
            (ferry_span){ferry_max(room.start, range.start), ferry_min(room.end, range.end)};
        search.span = (ferry_span){ferry_max(room.start, range.start - (sizeof(void *) - 1)),
                                   search.range.end};
        const ferry_status status = search_room(&search);
        FERRY_LIST_FREE(&search.slots);
        ferry_call_drop_layout(call);
        FERRY_TRY(status);
    }
    return FERRY_OK;
}
