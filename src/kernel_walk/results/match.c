/* Each extent and plain pointer of the layout is looked for in the log. If the hits are as many as
 * the log has, it has nothing else. Both are mostly in the same order, so few need a search. */
#include "kernel_walk/results/match.h"

#include "base/error.h"
#include "base/threads/thread_pool.h"
#include "layout/search/pointers.h"
#include "layout/search/reverse.h"

typedef struct matcher {
    const ferry_kernel_log *log;
    const ferry_layout *layout;
    ferry_logs *logs; /* NULL while it only counts */
    _Atomic uint64_t extents;
    _Atomic uint64_t places;
    atomic_bool has_lost;     /* something of the layout is not in the log */
    atomic_bool has_changed;  /* the layout cannot stand as it is */
    atomic_bool has_stranger; /* a slot or a vector of the log is not in the layout */
} matcher;

/* One thread's position in the log. */
typedef struct seeker {
    const ferry_kernel_log *log;
    ferry_log *to; /* or NULL */
    const ferry_listed_zone *zone;
    const uint64_t *next_key;
    const uint64_t *end_key;
    uint64_t extents;
    uint64_t places;
    bool has_lost;
    bool has_changed;
} seeker;

FERRY_NOINLINE static bool seek_extent(seeker *self, ferry_extent extent) {
    const ferry_kernel_log *log = self->log;
    if (ferry_is_long(extent.start, extent.size)) {
        return ferry_has_long_extent(log, extent);
    }
    const ferry_listed_zone *zone = ferry_listed_zone_at(log, self->zone, extent.start);
    const uint64_t key = ferry_key(extent.start, extent.size, extent.tag);
    if (zone == NULL) {
        return false;
    }
    self->zone = zone;
    self->next_key = log->keys + zone->first_key + ferry_key_rank(log, zone, key);
    self->end_key = log->keys + zone->first_key + zone->keys;
    return self->next_key != self->end_key && *self->next_key++ == key;
}

/* Room is no statement's, so a walk does not find it. A build decides whether it stays. */
FERRY_INLINE bool match_extent(seeker *self, ferry_extent extent, uint64_t target) {
    const bool is_next = self->next_key != self->end_key && extent.size <= FERRY_ZONE_SIZE &&
                         *self->next_key == ferry_key(target, extent.size, extent.tag) &&
                         ferry_zone_start(target) == self->zone->start;
    if (is_next) {
        self->next_key++;
    } else if (!seek_extent(self, (ferry_extent){target, extent.size, extent.tag, 0})) {
        self->has_lost |= (extent.tag & FERRY_ROOM) == 0;
        self->has_changed = true;
        return true;
    }
    self->extents++;
    return self->to == NULL || ferry_log_extent(self->to, extent);
}

static bool match_extents(seeker *self, const ferry_zone *zone) {
    const ferry_segment *segment = zone->segments;
    for (const ferry_segment *next = zone->extents; next < zone->extents + zone->extent_count;
         next++) {
        const uint64_t offset = ferry_offset(next);
        const ferry_extent extent = {zone->start + offset, ferry_size(next), ferry_tag(next), 0};
        while (ferry_end_offset(segment) <= offset) {
            segment++;
        }
        if (!ferry_has(next, FERRY_CUT) &&
            !match_extent(self, extent, ferry_target(segment) + offset - ferry_offset(segment))) {
            return false;
        }
    }
    return true;
}

/* Adds the log's bits for the words from `target` to the end of its cell, at bit `first`. */
FERRY_INLINE void add_bits(const ferry_kernel_log *log, const ferry_listed_zone **zone,
                           uint64_t target, unsigned first, ferry_pointer_group *found) {
    *zone = ferry_listed_zone_at(log, *zone, target);
    if (*zone != NULL && target % sizeof(void *) == 0) {
        const ferry_zone_bits *bits = ferry_bits_of(log, *zone);
        found->places |= bits->places[ferry_cell_of(target)] >> target / 8 % 64 << first;
        found->non_null |= bits->non_null[ferry_cell_of(target)] >> target / 8 % 64 << first;
    }
}

/* The log's bits for the group's pointers, a segment at a time. */
FERRY_INLINE ferry_pointer_group find_group(const ferry_kernel_log *log,
                                            const ferry_listed_zone **zone,
                                            const ferry_pointer_group *group,
                                            const ferry_segment **segment) {
    ferry_pointer_group all = {0};
    for (uint64_t left = group->places; left != 0;) {
        const uint64_t offset = ferry_first_place(group, left);
        const unsigned first = (unsigned)__builtin_ctzll(left);
        while (ferry_end_offset(*segment) <= offset) {
            ++*segment;
        }
        const uint64_t target = ferry_target(*segment) + offset - ferry_offset(*segment);
        const uint64_t words = ferry_min(ferry_divide_up(ferry_end_offset(*segment) - offset, 8),
                                         64 - target / 8 % 64);
        const uint64_t taken = left & (UINT64_MAX >> (64 - words) << first);
        ferry_pointer_group found = {0};
        add_bits(log, zone, target, first, &found);
        all.places |= found.places & taken;
        all.non_null |= found.non_null & taken;
        left &= ~taken;
    }
    return all;
}

/* A pointer that kernels have set to NULL keeps its record. */
FERRY_NOINLINE static uint64_t recorded_non_null(const ferry_zone *zone,
                                                 const ferry_pointer_group *group) {
    const ferry_pointer_record *record = zone->records + group->records_before;
    uint64_t bits = 0;
    for (uint64_t left = group->non_null; left != 0; left &= left - 1) {
        bits |= ferry_record_target(record++) != 0 ? left & (0 - left) : 0;
    }
    return bits;
}

static bool match_pointers(seeker *self, const ferry_zone *zone) {
    const ferry_segment *segment = zone->segments;
    const ferry_listed_zone *listed = self->zone;
    for (size_t i = 0; i < zone->group_count; i++) {
        const ferry_pointer_group *group = &zone->groups[i];
        const ferry_pointer_group found = find_group(self->log, &listed, group, &segment);
        self->places += ferry_count_bits(found.places);
        self->has_lost |= found.places != group->places;
        self->has_changed |= found.places != group->places;
        self->has_changed |=
            found.non_null != group->non_null && found.non_null != recorded_non_null(zone, group);
        if (self->to != NULL &&
            !ferry_log_cell(self->to, zone->start + group->offset, found.places, found.non_null)) {
            return false;
        }
    }
    return true;
}

static ferry_status report(matcher *self, const seeker *found, bool has_memory) {
    self->extents += found->extents;
    self->places += found->places;
    if (found->has_lost) {
        self->has_lost = true;
    }
    if (found->has_changed) {
        self->has_changed = true;
    }
    return has_memory ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

static ferry_status match_zone(void *argument, unsigned worker, size_t index) {
    matcher *self = argument;
    const ferry_zone *zone = &self->layout->zones[index];
    seeker found = {.log = self->log, .to = self->logs ? &self->logs->items[worker] : NULL};
    if (self->logs == NULL && self->has_changed) {
        return FERRY_OK;
    }
    const bool has_memory = match_extents(&found, zone) && match_pointers(&found, zone);
    return report(self, &found, has_memory);
}

static ferry_status match_all(matcher *self, unsigned threads) {
    const ferry_extents *extents = &self->layout->long_extents;
    seeker found = {.log = self->log, .to = self->logs ? self->logs->items : NULL};
    bool has_memory = true;
    for (size_t i = 0; i < extents->count && has_memory; i++) {
        ferry_extent extent = extents->items[i];
        extent.value = 0;
        has_memory =
            match_extent(&found, extent,
                         extent.start + ferry_shift(ferry_find_known(self->layout, extent.start)));
    }
    FERRY_TRY(report(self, &found, has_memory));
    return ferry_parallel(threads, self->layout->zone_count, match_zone, self);
}

/* 0 if the layout lacks the byte. */
static uint64_t host_address(const ferry_layout *layout, uint64_t target) {
    const ferry_cursor at = ferry_find_target(layout, target);
    return at.segment == NULL ? 0 : target - ferry_shift(at);
}

static bool log_spare_room(matcher *self, const ferry_entry_ *entries, ferry_log *to) {
    ferry_spare_room room = ferry_read_spare_room(self->log, entries);
    const uint64_t vector = host_address(self->layout, room.vector);
    const uint64_t shift = vector - room.vector;
    room.span = (ferry_span){room.span.start + shift, room.span.end + shift};
    room.object = host_address(self->layout, room.object);
    room.vector = vector;
    room.sample += room.sample == 0 ? 0 : shift;
    if (vector == 0 || room.object == 0) {
        self->has_stranger = true;
    }
    return FERRY_LIST_ADD(&to->spare_rooms, room);
}

/* The layout has the host's value, as it has been moved back. */
static bool log_slot(matcher *self, ferry_entry_ entry, ferry_log *to) {
    const uint64_t place = host_address(self->layout, ferry_entry_address(entry));
    const ferry_slot_kind kind = (ferry_slot_kind)ferry_entry_tag(entry);
    const ferry_slot *slot = place == 0 ? NULL : ferry_find_slot(self->layout, place);
    if (place != 0 && kind == FERRY_SLOT_HOST_ONLY) {
        return ferry_log_slot(to, (ferry_span){place, place + entry.value}, kind, 0, 0);
    }
    if (slot == NULL || ferry_kind(slot) != kind || slot->target != entry.value) {
        self->has_stranger = true;
        return true;
    }
    return ferry_log_slot(to, (ferry_span){place, place + sizeof(void *)}, kind, slot->value, 0);
}

static ferry_status log_others(void *argument, unsigned worker, size_t index) {
    matcher *self = argument;
    const ferry_listed_zone *zone = &self->log->zones[index];
    const ferry_entry_ *entry = self->log->others + zone->first_other;
    ferry_log *to = &self->logs->items[worker];
    for (const ferry_entry_ *end = entry + zone->others; entry < end; entry++) {
        const unsigned kind = ferry_entry_kind_of(*entry);
        if ((kind == FERRY_ENTRY_SLOT_ && !log_slot(self, *entry, to)) ||
            (kind == FERRY_ENTRY_ROOM_ && !log_spare_room(self, entry, to))) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    return FERRY_OK;
}

static bool has_only_known(const matcher *self) {
    const ferry_kernel_log *log = self->log;
    const ferry_layout *layout = self->layout;
    /* Descriptions are to see the host's value of these, which kernels cannot show them. */
    const bool may_mislead =
        ferry_has_hidden(layout->slot_kinds) || ferry_has_slots_of(layout, FERRY_SLOT_OPTIONAL);
    return self->extents == log->extent_count + log->long_extents.count &&
           self->places == log->place_count && !(self->has_lost && may_mislead);
}

static bool has_only_plain_pointers(const ferry_kernel_log *log, const ferry_layout *layout) {
    return log->other_count + layout->slot_count + layout->spare_rooms.count == 0;
}

ferry_status ferry_match_log(const ferry_kernel_log *log, const ferry_layout *layout,
                             unsigned threads, ferry_logs *logs, ferry_match *match) {
    *match = FERRY_MATCH_NONE;
    if (has_only_plain_pointers(log, layout)) {
        matcher counter = {.log = log, .layout = layout};
        FERRY_TRY(match_all(&counter, threads));
        if (has_only_known(&counter) && !counter.has_changed) {
            *match = FERRY_MATCH_SAME;
            return FERRY_OK;
        }
    }
    if (!ferry_logs_create(logs, threads)) {
        return FERRY_E_HOST_MEMORY;
    }
    matcher self = {.log = log, .layout = layout, .logs = logs};
    FERRY_TRY(match_all(&self, threads));
    if (has_only_known(&self)) {
        FERRY_TRY(ferry_parallel(threads, log->zone_count, log_others, &self));
        *match = self.has_stranger ? FERRY_MATCH_NONE : FERRY_MATCH_LOGGED;
    }
    return FERRY_OK;
}
