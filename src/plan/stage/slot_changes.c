#include "plan/stage/slot_changes.h"

#include "base/error.h"
#include "base/threads/thread_pool.h"
#include "layout/relocate/slots.h"
#include "layout/search/pointers.h"
#include "plan/stage/cut_pointers.h"

typedef struct recorder {
    ferry_move_plan *plan;
    bool is_for_relative; /* those come second */
    bool has_unresolved;  /* as of the first pass */
} recorder;

static ferry_status record_unrecorded(void *argument, unsigned worker, size_t lane) {
    const ferry_move_plan *plan = argument;
    (void)worker;
    FERRY_TRY(ferry_record_all(plan->layout, &plan->lanes[lane].unrecorded));
    return ferry_record_cut_pointers(plan, &plan->lanes[lane]);
}

/* A relative pointer's base may be among those that led nowhere. */
static bool translate(const recorder *self, const ferry_slot *slot, uint64_t target,
                      uint64_t *value) {
    const ferry_move_plan *plan = self->plan;
    ferry_slot base;
    uint64_t place = 0;
    if (ferry_kind(slot) != FERRY_SLOT_RELATIVE) {
        return !ferry_is_hidden(slot) &&
               ferry_retranslate((ferry_translator){plan->layout, true, plan->skips}, slot, target,
                                 value);
    }
    if (self->has_unresolved || !ferry_find_base(plan->layout, slot, &base, &place)) {
        return false;
    }
    *value = ferry_keep_distance(target, base.target, base.value);
    return true;
}

static ferry_status record_zone(void *argument, unsigned worker, size_t index) {
    const recorder *self = argument;
    const ferry_move_plan *plan = self->plan;
    const ferry_zone *zone = &plan->layout->zones[index];
    const size_t end =
        ferry_min(zone->slots_before + zone->slot_count, plan->first_slot + plan->slot_count);
    for (size_t i = ferry_max(zone->slots_before, plan->first_slot); i < end; i++) {
        ferry_slot *slot = &zone->slots[i - zone->slots_before];
        const uint64_t changed_bits = plan->slot_changes[i - plan->first_slot];
        if (changed_bits == 0 ||
            (ferry_kind(slot) == FERRY_SLOT_RELATIVE) != self->is_for_relative) {
            continue;
        }
        ferry_pointer_change change = {zone->start + ferry_slot_offset(slot), 0,
                                       slot->target ^ changed_bits};
        if (translate(self, slot, change.target, &change.value)) {
            slot->value = change.value;
            slot->target = change.target;
            ferry_store(ferry_bytes_at(change.place), change.value, ferry_width(slot));
        } else if (!FERRY_LIST_ADD(&plan->lanes[worker].unresolved, change)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    return FERRY_OK;
}

/* A hidden slot stays as it is on the host, whatever kernels did to it. */
static bool has_unresolved_pointers(const ferry_move_plan *plan) {
    for (const ferry_lane *lane = plan->lanes; lane < plan->lanes + plan->lane_count; lane++) {
        for (size_t i = 0; i < lane->unresolved.count; i++) {
            const ferry_slot *slot = ferry_find_slot(plan->layout, lane->unresolved.items[i].place);
            if (slot == NULL || !ferry_is_hidden(slot)) {
                return true;
            }
        }
    }
    return false;
}

ferry_status ferry_record_changes(ferry_move_plan *plan) {
    recorder self = {plan, false, false};
    const size_t zones = plan->layout->zone_count;
    if (plan->has_changed_pointers) {
        FERRY_TRY(ferry_parallel(plan->lane_count, plan->lane_count, record_unrecorded, plan));
    }
    if (!plan->has_changed_slots) {
        return FERRY_OK;
    }
    FERRY_TRY(ferry_parallel(plan->lane_count, zones, record_zone, &self));
    self = (recorder){plan, true, has_unresolved_pointers(plan)};
    return ferry_has_slots_of(plan->layout, FERRY_SLOT_RELATIVE)
               ? ferry_parallel(plan->lane_count, zones, record_zone, &self)
               : FERRY_OK;
}
