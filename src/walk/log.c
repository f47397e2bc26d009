#include "walk/log.h"

/* Multiples of both record sizes. Chunks start small, for zones that hold next to nothing. */
enum { FEWEST_WORDS = 18, MOST_WORDS = 378 };

ferry_zone *ferry_log_add_zone(ferry_log *log, uint64_t number) {
    ferry_zone *zone = ferry_arena_take(&log->arena, sizeof *zone);
    if (zone == NULL || !ferry_table_add(&log->zones, number, 0, zone)) {
        return NULL;
    }
    memset(zone, 0, sizeof *zone);
    return zone;
}

static size_t words_in(const ferry_zone *zone, ferry_topic topic, ferry_form form) {
    const ferry_chunk *chunk = zone->newest[topic][form];
    if (chunk == NULL) {
        return 0;
    }
    return zone->words_before[topic][form] +
           (size_t)(zone->lanes[topic][form].cursor - chunk->words);
}

bool ferry_log_add_chunk(ferry_log *log, ferry_zone *zone, ferry_topic topic, ferry_form form) {
    const size_t before = words_in(zone, topic, form);
    const size_t words = ferry_min(FEWEST_WORDS + before / 12 * 6, MOST_WORDS);
    ferry_chunk *chunk = ferry_arena_take(&log->arena, sizeof *chunk + words * sizeof(uint64_t));
    if (chunk == NULL) {
        return false;
    }
    ferry_prefetch_range(ferry_address_of(log->arena.cursor), (uint64_t)3 * FERRY_CACHE_LINE);
    chunk->older = zone->newest[topic][form];
    chunk->words_before = before;
    zone->words_before[topic][form] = before;
    zone->newest[topic][form] = chunk;
    zone->lanes[topic][form] = (ferry_lane){chunk->words, chunk->words + words};
    return true;
}

size_t ferry_zone_count(const ferry_zone *zone, ferry_topic topic) {
    return words_in(zone, topic, FERRY_SHORT) / 2 + words_in(zone, topic, FERRY_FULL) / 3;
}

FERRY_HOT ferry_record *read_lane(const ferry_zone *zone, ferry_topic topic, ferry_form form,
                                  ferry_record *records) {
    const size_t stride = 2 + (size_t)form;
    const size_t total = words_in(zone, topic, form);
    size_t end = total;
    for (const ferry_chunk *chunk = zone->newest[topic][form]; chunk; chunk = chunk->older) {
        if (chunk->older != NULL) {
            ferry_prefetch_range(ferry_address_of(chunk->older),
                                 ferry_min(chunk->words_before, MOST_WORDS) * sizeof(uint64_t));
        }
        ferry_record *record = records + chunk->words_before / stride;
        ferry_prefetch_range(ferry_address_of(record),
                             (end - chunk->words_before) / stride * sizeof *record);
        for (size_t i = 0; i < end - chunk->words_before; i += stride, record++) {
            record->key = chunk->words[i];
            record->size = chunk->words[i + 1];
            record->target = form == FERRY_FULL ? chunk->words[i + 2] : 0;
        }
        end = chunk->words_before;
    }
    return records + total / stride;
}

void ferry_zone_prefetch(const ferry_zone *zone, ferry_topic topic) {
    for (int form = 0; form < FERRY_FORMS; form++) {
        const uint64_t chunk = ferry_address_of(zone->newest[topic][form]);
        ferry_prefetch_range(chunk, ferry_address_of(zone->lanes[topic][form].cursor) - chunk);
    }
}

ferry_record *ferry_zone_read(const ferry_zone *zone, ferry_topic topic, ferry_record *records) {
    return read_lane(zone, topic, FERRY_FULL, read_lane(zone, topic, FERRY_SHORT, records));
}

bool ferry_logs_create(ferry_logs *logs, unsigned count) {
    logs->seats = ferry_allocate_zeroed(count * sizeof *logs->seats);
    logs->count = logs->seats == NULL ? 0 : count;
    return logs->seats != NULL;
}

void ferry_logs_free(ferry_logs *logs) {
    for (ferry_log *log = logs->seats; log != NULL && log < logs->seats + logs->count; log++) {
        ferry_table_free(&log->zones);
        ferry_arena_free(&log->arena);
        FERRY_LIST_FREE(&log->annexes);
    }
    ferry_release(logs->seats);
    *logs = (ferry_logs){0};
}
