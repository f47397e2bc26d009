/* Brings together what the threads have logged for each zone. Zones are sorted independently. */
#include "layout/sort.h"

#include "base/crew.h"
#include "base/error.h"
#include "layout/zone_sort.h"

#include <stdlib.h>

/* One thread's records for one zone. */
typedef struct part {
    const ferry_zone *zone;
    uint64_t number;
    size_t count;
} part;

typedef FERRY_LIST(part) parts;

/* All threads' records for one zone. */
typedef struct pile {
    uint64_t number;
    size_t offset; /* in the map */
    size_t count;
} pile;

typedef struct seat_state {
    parts parts;                           /* of the seat's log, by number */
    unsigned char apart[FERRY_CACHE_LINE]; /* all threads read the one, and one writes the rest */
    ferry_excerpts excerpts;
    ferry_scratch scratch;
    unsigned char apart_from_next[FERRY_CACHE_LINE];
} seat_state;

typedef struct sorter {
    const ferry_logs *logs;
    ferry_topic topic;
    ferry_record *records;
    FERRY_LIST(pile) piles;
    seat_state *seats;
} sorter;

int ferry_compare_keys(const void *first, const void *second) {
    return ferry_compare(((const ferry_record *)first)->key, ((const ferry_record *)second)->key);
}

static int compare_parts(const void *first, const void *second) {
    return ferry_compare(((const part *)first)->number, ((const part *)second)->number);
}

static size_t find_zones(const sorter *self, uint64_t number, const ferry_zone **zones) {
    size_t count = 0;
    for (unsigned seat = 0; seat < self->logs->count; seat++) {
        const parts *list = &self->seats[seat].parts;
        const part wanted = {.number = number};
        const part *found = list->count == 0 ? NULL
                                             : bsearch(&wanted, list->items, list->count,
                                                       sizeof wanted, compare_parts);
        if (found != NULL) {
            ferry_prefetch_range(ferry_address_of(found->zone), sizeof(ferry_zone));
            zones[count++] = found->zone;
        }
    }
    return count;
}

static ferry_status sort_pile(sorter *self, unsigned seat, const pile *heap) {
    const ferry_zone *zones[FERRY_MOST_THREADS];
    const size_t zone_count = find_zones(self, heap->number, zones);
    seat_state *state = &self->seats[seat];
    bool is_sorted = true;
    state->excerpts.count = 0;
    for (size_t i = 0; i < zone_count && is_sorted; i++) {
        is_sorted = ferry_zone_list(zones[i], self->topic, &state->excerpts);
    }
    is_sorted = is_sorted && ferry_sort_zone(&state->excerpts, heap->count,
                                             self->records + heap->offset, &state->scratch);
    return is_sorted ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

/* The piles that start in a slice of the map. */
static ferry_status sort_slice(void *argument, unsigned seat, size_t slice) {
    sorter *self = argument;
    size_t index = 0;
    for (size_t high = self->piles.count; index < high;) {
        const size_t middle = index + (high - index) / 2;
        if (self->piles.items[middle].offset < slice * FERRY_SLICE) {
            index = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; index < self->piles.count && self->piles.items[index].offset < (slice + 1) * FERRY_SLICE;
         index++) {
        FERRY_TRY(sort_pile(self, seat, &self->piles.items[index]));
    }
    return FERRY_OK;
}

static ferry_status list_parts(void *argument, unsigned seat, size_t index) {
    const sorter *self = argument;
    const ferry_table *zones = &self->logs->seats[index].zones;
    parts list = {0};
    (void)seat;
    if (!FERRY_LIST_RESERVE(&list, zones->count)) {
        return FERRY_E_HOST_MEMORY;
    }
    for (size_t i = 0; i < zones->capacity; i++) {
        if (zones->entries[i].value != NULL) {
            ferry_prefetch_range(ferry_address_of(zones->entries[i].value), sizeof(ferry_zone));
        }
    }
    for (size_t i = 0; i < zones->capacity; i++) {
        const ferry_zone *zone = zones->entries[i].value;
        const size_t count = zone == NULL ? 0 : ferry_zone_count(zone, self->topic);
        if (count != 0) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every zone has room */
            list.items[list.count++] = (part){zone, zones->entries[i].first, count};
        }
    }
    if (list.count > 1) {
        qsort(list.items, list.count, sizeof(part), compare_parts);
    }
    self->seats[index].parts = list;
    return FERRY_OK;
}

/* Merges the threads' lists of parts. */
static bool list_piles(sorter *self, size_t *total) {
    size_t next[FERRY_MOST_THREADS] = {0};
    for (uint64_t number = 0; number != UINT64_MAX;) {
        pile heap = {number, *total, 0};
        number = UINT64_MAX;
        for (unsigned seat = 0; seat < self->logs->count; seat++) {
            const parts *list = &self->seats[seat].parts;
            if (next[seat] < list->count && list->items[next[seat]].number == heap.number) {
                heap.count += list->items[next[seat]++].count;
            }
            if (next[seat] < list->count) {
                number = ferry_min(number, list->items[next[seat]].number);
            }
        }
        *total += heap.count;
        if (heap.count != 0 && !FERRY_LIST_ADD(&self->piles, heap)) {
            return false;
        }
    }
    return true;
}

static ferry_status sort_all(sorter *self, ferry_map *map) {
    const ferry_logs *logs = self->logs;
    size_t total = 0;
    unsigned busy_seats = 0;
    for (unsigned seat = 0; seat < logs->count; seat++) {
        busy_seats += logs->seats[seat].zones.count != 0;
    }
    FERRY_TRY(ferry_parallel(busy_seats, logs->count, list_parts, self));
    self->records = list_piles(self, &total) ? ferry_allocate(total * sizeof *self->records) : NULL;
    if (self->records == NULL) {
        return FERRY_E_HOST_MEMORY;
    }
    *map = (ferry_map){self->records, total, NULL};
    return ferry_parallel(logs->count, ferry_slice_count(map), sort_slice, self);
}

ferry_status ferry_sort(const ferry_logs *logs, ferry_topic topic, ferry_map *map) {
    sorter self = {.logs = logs,
                   .topic = topic,
                   .seats = ferry_allocate_zeroed(logs->count * sizeof(seat_state))};
    *map = (ferry_map){0};
    if (self.seats == NULL) {
        return FERRY_E_HOST_MEMORY;
    }
    const ferry_status status = sort_all(&self, map);
    for (unsigned seat = 0; seat < logs->count; seat++) {
        FERRY_LIST_FREE(&self.seats[seat].parts);
        FERRY_LIST_FREE(&self.seats[seat].excerpts);
        FERRY_LIST_FREE(&self.seats[seat].scratch);
    }
    FERRY_LIST_FREE(&self.piles);
    ferry_release(self.seats);
    return status;
}
