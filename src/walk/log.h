/* One thread's records, filed by zone of addresses so that zones can be sorted independently. */
#ifndef FERRY_WALK_LOG_H
#define FERRY_WALK_LOG_H

#include "base/arena.h"
#include "base/list.h"
#include "base/table.h"
#include "walk/record.h"

enum { FERRY_ZONE_BITS = 18 };

typedef enum ferry_topic { FERRY_EXTENTS, FERRY_SLOTS, FERRY_TOPICS } ferry_topic;

/* Most records have no `target` yet, and take two words instead of three. */
typedef enum ferry_form { FERRY_SHORT, FERRY_FULL, FERRY_FORMS } ferry_form;

typedef struct ferry_chunk {
    struct ferry_chunk *older;
    size_t older_words; /* that chunk is full */
    uint64_t words[];
} ferry_chunk;

typedef struct ferry_lane {
    uint64_t *cursor;
    uint64_t *end;
} ferry_lane;

typedef struct ferry_zone {
    ferry_lane lanes[FERRY_TOPICS][FERRY_FORMS];
    ferry_chunk *newest[FERRY_TOPICS][FERRY_FORMS];
    size_t words_before[FERRY_TOPICS][FERRY_FORMS]; /* the newest chunk */
} ferry_zone;

/* Zero is an empty log. */
typedef struct ferry_log {
    ferry_zone *recent[FERRY_TOPICS];
    uint64_t recent_number[FERRY_TOPICS]; /* plus 1 */
    ferry_table zones;

    ferry_arena arena;
    FERRY_LIST(ferry_annex) annexes;
    size_t anchor_count;
    unsigned char apart[64]; /* from the next thread's log, in the cache */
} ferry_log;

ferry_zone *ferry_log_add_zone(ferry_log *log, uint64_t number);
bool ferry_log_add_chunk(ferry_log *log, ferry_zone *zone, ferry_topic topic, ferry_form form);

FERRY_HOT uint64_t *ferry_log_reserve(ferry_log *log, ferry_topic topic, ferry_form form,
                                      uint64_t key) {
    const uint64_t number = key >> (16 + FERRY_ZONE_BITS);
    if (log->recent_number[topic] != number + 1) {
        ferry_zone *found = ferry_table_find(&log->zones, number, 0);
        if (found == NULL && (found = ferry_log_add_zone(log, number)) == NULL) {
            return NULL;
        }
        log->recent[topic] = found;
        log->recent_number[topic] = number + 1;
    }
    ferry_lane *lane = &log->recent[topic]->lanes[topic][form];
    if (lane->cursor == lane->end && !ferry_log_add_chunk(log, log->recent[topic], topic, form)) {
        return NULL;
    }
    uint64_t *words = lane->cursor;
    lane->cursor += 2 + form;
    ferry_prefetch(ferry_address_of(words) + (uint64_t)2 * FERRY_CACHE_LINE);
    return words;
}

/* False, with the message set, if there is no memory. */
FERRY_HOT bool ferry_log_put(ferry_log *log, ferry_topic topic, ferry_record record) {
    uint64_t *words = record.target == 0 ? ferry_log_reserve(log, topic, FERRY_SHORT, record.key)
                                         : ferry_log_reserve(log, topic, FERRY_FULL, record.key);
    if (words == NULL) {
        return false;
    }
    words[0] = record.key;
    words[1] = record.size;
    if (record.target != 0) {
        words[2] = record.target;
    }
    return true;
}

size_t ferry_zone_count(const ferry_zone *zone, ferry_topic topic);

/* Records that lie side by side in a log. */
typedef struct ferry_excerpt {
    const uint64_t *words;
    const uint64_t *end;
    ferry_form form;
} ferry_excerpt;

typedef FERRY_LIST(ferry_excerpt) ferry_excerpts;

/* Adds the zone's records on a topic, oldest first, and prefetches them. False without memory. */
bool ferry_zone_list(const ferry_zone *zone, ferry_topic topic, ferry_excerpts *excerpts);

/* A log for each seat. */
typedef struct ferry_logs {
    ferry_log *seats;
    unsigned count;
} ferry_logs;

bool ferry_logs_create(ferry_logs *logs, unsigned count);
void ferry_logs_free(ferry_logs *logs);

#endif
