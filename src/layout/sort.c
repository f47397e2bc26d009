/* Zones are sorted independently, each within a core's cache. */
#include "layout/sort.h"

#include "base/crew.h"

#include <stdlib.h>

enum { DIGIT_BITS = FERRY_ZONE_BITS / 2, DIGITS = 1 << DIGIT_BITS, MOST_INSERTED = 32 };

/* All threads' records for one zone. */
typedef struct pile {
    uint64_t number;
    size_t count;
    size_t offset; /* in the map */
    struct part *parts;
} pile;

typedef struct part {
    const ferry_zone *zone;
    struct part *next;
} part;

typedef struct sorter {
    ferry_topic topic;
    ferry_record *records;
    FERRY_LIST(pile *) piles;
    ferry_table by_number;
    ferry_arena arena;
    FERRY_LIST(ferry_record) * scratch; /* for each seat */
} sorter;

int ferry_compare_keys(const void *first, const void *second) {
    return ferry_compare(((const ferry_record *)first)->key, ((const ferry_record *)second)->key);
}

static int compare_piles(const void *first, const void *second) {
    return ferry_compare((*(pile *const *)first)->number, (*(pile *const *)second)->number);
}

static void insertion_sort(ferry_record *records, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const ferry_record record = records[i];
        size_t at = i;
        for (; at > 0 && records[at - 1].key > record.key; at--) {
            records[at] = records[at - 1];
        }
        records[at] = record;
    }
}

static bool is_sorted(const ferry_record *records, size_t count) {
    size_t i = 1;
    while (i < count && ferry_start(&records[i - 1]) <= ferry_start(&records[i])) {
        i++;
    }
    return i >= count;
}

FERRY_HOT size_t digit(const ferry_record *record, unsigned position) {
    return record->key >> (16 + position * DIGIT_BITS) & (DIGITS - 1);
}

static void radix_sort(ferry_record *records, size_t count, ferry_record *scratch) {
    size_t offsets[2][DIGITS] = {{0}};
    for (size_t i = 0; i < count; i++) {
        offsets[0][digit(&records[i], 0)]++;
        offsets[1][digit(&records[i], 1)]++;
    }
    size_t totals[2] = {0};
    for (size_t value = 0; value < DIGITS; value++) {
        for (unsigned position = 0; position < 2; position++) {
            totals[position] += offsets[position][value];
            offsets[position][value] = totals[position] - offsets[position][value];
        }
    }
    for (size_t i = 0; i < count; i++) {
        scratch[offsets[0][digit(&records[i], 0)]++] = records[i];
    }
    for (size_t i = 0; i < count; i++) {
        records[offsets[1][digit(&scratch[i], 1)]++] = scratch[i];
    }
}

static ferry_status sort_pile(void *argument, unsigned seat, size_t index) {
    sorter *self = argument;
    const pile *heap = self->piles.items[index];
    ferry_record *records = self->records + heap->offset;
    ferry_record *end = records;
    for (const part *each = heap->parts; each != NULL; each = each->next) {
        end = ferry_zone_read(each->zone, self->topic, end);
    }
    if (heap->count <= MOST_INSERTED) {
        insertion_sort(records, heap->count);
    } else if (!is_sorted(records, heap->count)) {
        if (!FERRY_LIST_RESERVE(&self->scratch[seat], heap->count)) {
            return FERRY_E_HOST_MEMORY;
        }
        radix_sort(records, heap->count, self->scratch[seat].items);
    }
    return FERRY_OK;
}

static bool add_part(sorter *self, const ferry_zone *zone, size_t count) {
    pile *heap = ferry_table_find(&self->by_number, zone->number, 0);
    if (heap == NULL) {
        heap = ferry_arena_take(&self->arena, sizeof *heap);
        if (heap == NULL || !ferry_table_add(&self->by_number, zone->number, 0, heap) ||
            !FERRY_LIST_ADD(&self->piles, heap)) {
            return false;
        }
        *heap = (pile){.number = zone->number};
    }
    part *added = ferry_arena_take(&self->arena, sizeof *added);
    if (added != NULL) {
        *added = (part){zone, heap->parts};
        heap->parts = added;
        heap->count += count;
    }
    return added != NULL;
}

static bool gather_piles(sorter *self, const ferry_logs *logs, size_t *total) {
    for (unsigned seat = 0; seat < logs->count; seat++) {
        for (const ferry_zone *zone = logs->seats[seat].first_zone; zone; zone = zone->next) {
            const size_t count = ferry_zone_count(zone, self->topic);
            if (count != 0 && !add_part(self, zone, count)) {
                return false;
            }
        }
    }
    if (self->piles.count > 1) {
        qsort(self->piles.items, self->piles.count, sizeof(pile *), compare_piles);
    }
    for (size_t i = 0; i < self->piles.count; i++) {
        self->piles.items[i]->offset = *total;
        *total += self->piles.items[i]->count;
    }
    return true;
}

static ferry_status sort_piles(sorter *self, unsigned threads, ferry_map *map, size_t total) {
    self->records = ferry_allocate(total * sizeof *self->records);
    map->records = self->records;
    self->scratch = self->records ? ferry_allocate_zeroed(threads * sizeof *self->scratch) : NULL;
    if (self->scratch == NULL) {
        return FERRY_E_HOST_MEMORY;
    }
    map->count = total;
    const ferry_status status = ferry_parallel(threads, self->piles.count, sort_pile, self);
    for (unsigned seat = 0; seat < threads; seat++) {
        FERRY_LIST_FREE(&self->scratch[seat]);
    }
    ferry_release(self->scratch);
    return status;
}

ferry_status ferry_sort(const ferry_logs *logs, ferry_topic topic, ferry_map *map) {
    sorter self = {.topic = topic};
    size_t total = 0;
    ferry_status status = FERRY_E_HOST_MEMORY;
    *map = (ferry_map){0};
    if (gather_piles(&self, logs, &total)) {
        status = sort_piles(&self, total > FERRY_SLICE ? logs->count : 1, map, total);
    }
    FERRY_LIST_FREE(&self.piles);
    ferry_table_free(&self.by_number);
    ferry_arena_free(&self.arena);
    return status;
}
