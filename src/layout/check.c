#include "layout/check.h"

#include "layout/search/pointers.h"
#include "layout/search/translate.h"

#include <stdlib.h>

#define REQUIRE(condition, invariant)                                                              \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return invariant;                                                                      \
        }                                                                                          \
    } while (0)

static const char *check_segments(const ferry_layout *layout, ferry_zone *zone) {
    REQUIRE(zone->segment_count != 0, "every zone has a segment");
    for (ferry_cursor at = {zone, zone->segments}; at.segment < ferry_segments_end(zone);
         at.segment++) {
        REQUIRE(ferry_size(at.segment) != 0 && ferry_end_offset(at.segment) <= FERRY_ZONE_SIZE,
                "a segment has bytes, all in its zone");
        REQUIRE(at.segment == zone->segments ||
                    ferry_end_offset(at.segment - 1) <= ferry_offset(at.segment),
                "segments are in order and disjoint");
        REQUIRE(ferry_find(layout, ferry_start(at)).segment == at.segment &&
                    ferry_find(layout, ferry_end(at) - 1).segment == at.segment,
                "the directory and the index find each segment");
        REQUIRE(ferry_target(at.segment) != 0, "every segment has a target");
        const ferry_cursor before = ferry_touching_before(layout, at);
        REQUIRE(!ferry_has(at.segment, FERRY_JOINED) ||
                    (before.segment != NULL && ferry_shift(before) == ferry_shift(at)),
                "a piece is unbroken on both sides");
        REQUIRE(!zone->is_packed || at.segment < zone->segments + 2 ||
                    at.segment + 1 == ferry_segments_end(zone) ||
                    ferry_abuts(at.segment - 1, at.segment),
                "a packed zone's inner segments abut");
    }
    const ferry_totals totals = ferry_survey_ranges(zone->segments, zone->segment_count).totals;
    REQUIRE(totals.bytes == zone->totals.bytes && totals.pieces == zone->totals.pieces,
            "a zone's totals add up its segments");
    for (size_t i = 0; i < zone->extent_count; i++) {
        const uint64_t start = zone->start + ferry_offset(&zone->extents[i]);
        REQUIRE(i == 0 || zone->extents[i - 1].key < zone->extents[i].key, "extents are in order");
        REQUIRE(ferry_find(layout, start).segment != NULL, "segments cover every extent");
    }
    return NULL;
}

static const char *check_pointers(const ferry_layout *layout, const ferry_zone *zone) {
    size_t records = 0;
    for (size_t i = 0; i < zone->group_count; i++) {
        const ferry_pointer_group *group = &zone->groups[i];
        REQUIRE(i == 0 || group[-1].offset < group->offset, "groups are in order");
        REQUIRE(group->places != 0 && (group->non_null & ~group->places) == 0 &&
                    group->records_before == records,
                "a group's bits agree with the records");
        records += ferry_count_bits(group->non_null);
        for (uint64_t bits = group->places; bits != 0; bits &= bits - 1) {
            const uint64_t place = zone->start + ferry_first_place(group, bits);
            REQUIRE(ferry_covers(layout, (ferry_span){place, place + sizeof(void *)}),
                    "pointers lie in segments");
        }
    }
    REQUIRE(records == zone->record_count, "a zone counts its records");
    for (size_t i = 0; i < zone->slot_count; i++) {
        const ferry_slot *slot = &zone->slots[i];
        const uint64_t place = zone->start + ferry_slot_offset(slot);
        REQUIRE(i == 0 || ferry_slot_end_offset(slot - 1) <= ferry_slot_offset(slot),
                "slots are in order and disjoint");
        REQUIRE(ferry_covers(layout, (ferry_span){place, place + ferry_width(slot)}),
                "slots lie in segments");
        REQUIRE(!ferry_is_plain(layout, place), "no slot is a plain pointer too");
    }
    return NULL;
}

static int compare_spans(const void *first, const void *second) {
    return ferry_compare(((const ferry_span *)first)->start, ((const ferry_span *)second)->start);
}

static const char *check_disjoint(ferry_span *spans, size_t count) {
    qsort(spans, count, sizeof *spans, compare_spans);
    for (size_t i = 1; i < count; i++) {
        REQUIRE(spans[i - 1].end <= spans[i].start,
                "segments, their padding and buffers are disjoint on the device");
    }
    return NULL;
}

/* It does not use the engine's memory, whose failures tests count. */
static const char *check_targets(const ferry_layout *layout) {
    ferry_span *spans = malloc((layout->segment_count + layout->buffers.count + 1) * sizeof *spans);
    size_t count = 0;
    if (spans == NULL) {
        return NULL;
    }
    for (ferry_cursor at = ferry_first_from(layout, 0); at.segment; at = ferry_next(layout, at)) {
        if (!ferry_has(at.segment, FERRY_ADOPTED)) {
            spans[count++] = (ferry_span){ferry_target(at.segment) - ferry_padding(at.segment),
                                          ferry_target_end(at.segment)};
        }
    }
    for (size_t i = 0; i < layout->buffers.count && !(layout->totals.any & FERRY_ADOPTED); i++) {
        const ferry_buffer *buffer = &layout->buffers.items[i];
        if (!ferry_is_matrix(buffer) && !ferry_buffer_is_duplicate(&layout->buffers, i)) {
            spans[count++] =
                (ferry_span){buffer->target, buffer->target + ferry_buffer_size(buffer)};
        }
    }
    const char *broken = check_disjoint(spans, count);
    free(spans);
    return broken;
}

const char *ferry_layout_check(const ferry_layout *layout) {
    size_t segments = 0;
    size_t slots = 0;
    for (size_t i = 0; i < layout->zone_count; i++) {
        ferry_zone *zone = &layout->zones[i];
        REQUIRE(zone->start % FERRY_ZONE_SIZE == 0 && (i == 0 || zone[-1].start < zone->start),
                "zones are in order");
        REQUIRE(zone->segments_before == segments && zone->slots_before == slots,
                "each zone knows what lies before it");
        const char *broken = check_segments(layout, zone);
        broken = broken != NULL ? broken : check_pointers(layout, zone);
        REQUIRE(broken == NULL, broken);
        segments += zone->segment_count;
        slots += zone->slot_count;
    }
    REQUIRE(segments == layout->segment_count && slots == layout->slot_count,
            "the layout's totals add up its zones");
    return check_targets(layout);
}
