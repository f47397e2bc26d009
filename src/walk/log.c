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
    const size_t words = ferry_min(FEWEST_WORDS + before / 6 * 6, MOST_WORDS);
    ferry_chunk *chunk = ferry_arena_take(&log->arena, sizeof *chunk + words * sizeof(uint64_t));
    if (chunk == NULL) {
        return false;
    }
    ferry_prefetch_range(ferry_address_of(log->arena.cursor), (uint64_t)3 * FERRY_CACHE_LINE);
    chunk->older = zone->newest[topic][form];
    chunk->older_words = before - zone->words_before[topic][form];
    zone->words_before[topic][form] = before;
    zone->newest[topic][form] = chunk;
    zone->lanes[topic][form] = (ferry_lane){chunk->words, chunk->words + words};
    return true;
}

size_t ferry_zone_count(const ferry_zone *zone, ferry_topic topic) {
    return words_in(zone, topic, FERRY_SHORT) / 2 + words_in(zone, topic, FERRY_FULL) / 3;
}

static bool list_lane(const ferry_zone *zone, ferry_topic topic, ferry_form form,
                      ferry_excerpts *excerpts) {
    const size_t first = excerpts->count;
    const uint64_t *end = zone->lanes[topic][form].cursor;
    for (const ferry_chunk *chunk = zone->newest[topic][form]; chunk; chunk = chunk->older) {
        ferry_prefetch_range(ferry_address_of(chunk),
                             ferry_address_of(end) - ferry_address_of(chunk));
        if (!FERRY_LIST_ADD(excerpts, (ferry_excerpt){chunk->words, end, form})) {
            return false;
        }
        end = chunk->older == NULL ? NULL : chunk->older->words + chunk->older_words;
    }
    for (size_t low = first, high = excerpts->count; low + 1 < high; low++, high--) {
        const ferry_excerpt newer = excerpts->items[low];
        excerpts->items[low] = excerpts->items[high - 1];
        excerpts->items[high - 1] = newer;
    }
    return true;
}

bool ferry_zone_list(const ferry_zone *zone, ferry_topic topic, ferry_excerpts *excerpts) {
    return list_lane(zone, topic, FERRY_SHORT, excerpts) &&
           list_lane(zone, topic, FERRY_FULL, excerpts);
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
