#include "layout/relocate/pointers.h"

#include "base/error.h"
#include "base/threads/thread_pool.h"
#include "layout/search/cursor.h"
#include "layout/search/pointers.h"

typedef struct lookups {
    uint64_t values[FERRY_LOOKUP_BATCH];
    ferry_pointer_record *records[FERRY_LOOKUP_BATCH];
} lookups;

/* A C++ vector's end lies in no segment. A value that another thread has just changed may lead
 * nowhere. */
FERRY_NOINLINE static void flush(const ferry_layout *layout, const lookups *pending, size_t count) {
    ferry_cursor found[FERRY_LOOKUP_BATCH];
    ferry_find_all(layout, pending->values, count, found);
    for (size_t i = 0; i < count; i++) {
        const uint64_t value = pending->values[i] % FERRY_ADDRESS_END;
        const ferry_cursor at = found[i].segment != NULL ? found[i] : ferry_find(layout, value - 1);
        ferry_record_set(pending->records[i], value,
                         at.segment == NULL ? 0 : value + ferry_shift(at));
    }
}

/* The target of a vtable pointer, or of the end of the array that the last pointer led to, or 0. */
FERRY_INLINE uint64_t try_cxx_word(const ferry_layout *layout, const ferry_segment *last,
                                   uint64_t last_value, uint64_t value) {
    return last != NULL && value == last_value + ferry_size(last)
               ? ferry_target_end(last)
               : ferry_mapped_word(layout->words, value, false);
}

/* Pointers into the zone that the last ones led to find it in the cache, and need no batch. */
FERRY_INLINE void relocate_zone(const ferry_layout *layout, ferry_zone *zone, bool is_all) {
    ferry_pointer_record *record = zone->records;
    ferry_zone_view nearby = ferry_view_zone(zone);
    lookups pending;
    size_t count = 0;
    uint64_t last_far = 0;
    const ferry_segment *last = NULL;
    uint64_t last_value = 0;
    for (size_t i = 0; i < zone->group_count; i++) {
        const ferry_pointer_group *group = &zone->groups[i];
        const unsigned char *words = ferry_bytes_at(zone->start + group->offset);
        for (uint64_t bits = group->non_null; bits != 0; bits &= bits - 1, record++) {
            const unsigned char *place = words + 8 * (size_t)(unsigned)__builtin_ctzll(bits);
            const uint64_t value = ferry_load(place, sizeof(void *));
            ferry_prefetch_ahead(place);
            ferry_prefetch_ahead(record);
            if (!is_all && value == ferry_record_value(record)) {
                continue;
            }
            const ferry_segment *segment = ferry_try_start(&nearby, value);
            if (segment != NULL) {
                ferry_record_set(record, value, ferry_target(segment));
                last = segment;
                last_value = value;
                continue;
            }
            const uint64_t word = layout->words ? try_cxx_word(layout, last, last_value, value) : 0;
            if (word != 0) {
                ferry_record_set(record, value, word);
                continue;
            }
            if (FERRY_UNLIKELY((value ^ last_far) < FERRY_ZONE_SIZE)) {
                nearby = ferry_view_zone(ferry_zone_at(layout, value));
            }
            last_far = value;
            pending.values[count] = value;
            pending.records[count++] = record;
            if (count == FERRY_LOOKUP_BATCH) {
                flush(layout, &pending, count);
                count = 0;
            }
        }
    }
    flush(layout, &pending, count);
}

void ferry_relocate_zone(const ferry_layout *layout, ferry_zone *zone, ferry_relocation which) {
    if (zone->record_count == 0 || which == FERRY_RELOCATE_NONE) {
        return;
    }
    if (which == FERRY_RELOCATE_ALL) {
        relocate_zone(layout, zone, true);
    } else {
        relocate_zone(layout, zone, false);
    }
}

typedef struct relocator {
    const ferry_layout *layout;
    unsigned changes;
    ferry_relocation which;
} relocator;

static ferry_status relocate_step(void *argument, unsigned worker, size_t index) {
    const relocator *self = argument;
    ferry_zone *zone = &self->layout->zones[index];
    (void)worker;
    if ((zone->changes & self->changes) == self->changes) {
        ferry_relocate_zone(self->layout, zone, self->which);
    }
    return FERRY_OK;
}

void ferry_relocate(const ferry_layout *layout, unsigned changes, ferry_relocation which,
                    unsigned threads) {
    relocator self = {layout, changes, which};
    (void)ferry_parallel(ferry_layout_threads(layout, threads), layout->zone_count, relocate_step,
                         &self);
}

static ferry_status make_zone_records(ferry_zone *zone, const ferry_pointer_change *changes,
                                      size_t count, ferry_slab_allocator *allocator) {
    ferry_pointer_group *old = zone->groups;
    ferry_pointer_group *groups = NULL;
    for (size_t i = 0; i < count; i++) {
        const ferry_pointer_group *group =
            ferry_zone_group_of(zone, changes[i].place - zone->start);
        const uint64_t bit = (uint64_t)1 << changes[i].place / 8 % 64;
        if (group == NULL || (group->non_null & bit) != 0 || changes[i].value == 0) {
            continue;
        }
        if (groups == NULL) {
            groups = ferry_allocate(zone->group_count * sizeof *groups);
            if (groups == NULL) {
                return FERRY_E_HOST_MEMORY;
            }
            memcpy(groups, old, zone->group_count * sizeof *groups);
        }
        groups[group - old].non_null |= bit;
    }
    if (groups == NULL) {
        return FERRY_OK;
    }
    const bool is_made = ferry_zone_set_pointers(zone, allocator, groups, zone->group_count);
    ferry_release(groups);
    ferry_slab_release(is_made ? old : NULL);
    return is_made ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

ferry_status ferry_make_records(ferry_layout *layout, const ferry_pointer_changes *changes) {
    ferry_slab_allocator allocator = FERRY_SLAB_ALLOCATOR_INIT;
    ferry_status status = FERRY_OK;
    for (size_t first = 0, end = 0; first < changes->count && status == FERRY_OK; first = end) {
        ferry_zone *zone = ferry_zone_at(layout, changes->items[first].place);
        while (end < changes->count && ferry_zone_start(changes->items[end].place) == zone->start) {
            end++;
        }
        status = make_zone_records(zone, changes->items + first, end - first, &allocator);
    }
    ferry_slab_allocator_free(&allocator);
    return status;
}

void ferry_record_change(const ferry_layout *layout, ferry_pointer_change change) {
    const ferry_zone *zone = ferry_zone_at(layout, change.place);
    const ferry_pointer_group *group =
        zone == NULL ? NULL : ferry_zone_group_of(zone, change.place - zone->start);
    if (group != NULL) {
        if ((group->non_null >> change.place / 8 % 64 & 1) != 0) {
            ferry_record_set(ferry_record_of(zone, group, change.place - zone->start),
                             change.value % FERRY_ADDRESS_END, change.target);
        }
        return;
    }
    ferry_slot *slot = ferry_find_slot(layout, change.place);
    if (slot != NULL) {
        slot->value = change.value;
        slot->target = change.target;
    }
}

ferry_status ferry_record_all(ferry_layout *layout, const ferry_pointer_changes *changes) {
    FERRY_TRY(ferry_make_records(layout, changes));
    for (size_t i = 0; i < changes->count; i++) {
        ferry_record_change(layout, changes->items[i]);
    }
    return FERRY_OK;
}
