/* What packing and unpacking share: the way through a stretch's bytes, pointers and slots. */
#ifndef FERRY_PLAN_STAGE_STRETCH_H
#define FERRY_PLAN_STAGE_STRETCH_H

#include "layout/relocate/slots.h"
#include "layout/search/pointers.h"
#include "plan/plan.h"

/* The start of a short segment comes too soon for the processor's own prefetching. */
enum { FERRY_SEGMENTS_AHEAD = 12, FERRY_MOST_PREFETCHED = 512 };

/* A segment of a stretch, for offsets that only rise. */
typedef struct ferry_stretch_cursor {
    const ferry_segment *segment;
    uint64_t end;     /* its end offset */
    uint64_t to_byte; /* added to an offset in it, gives the place in the image */
} ferry_stretch_cursor;

FERRY_INLINE ferry_stretch_cursor ferry_stretch_at(const ferry_stretch *stretch,
                                                   const ferry_segment *segment) {
    return (ferry_stretch_cursor){segment, ferry_end_offset(segment),
                                  stretch->to_image + ferry_target(segment) -
                                      ferry_offset(segment)};
}

/* The image of a byte of the stretch. */
FERRY_INLINE unsigned char *ferry_image_of(const ferry_stretch *stretch, ferry_stretch_cursor *at,
                                           uint64_t offset) {
    if (offset >= at->end) {
        const ferry_segment *segment = at->segment + 1;
        while (FERRY_UNLIKELY(offset >= ferry_end_offset(segment))) {
            segment++;
        }
        *at = ferry_stretch_at(stretch, segment);
    }
    return ferry_bytes_at(at->to_byte + offset);
}

/* The first record from the lowest of a group's `bits` on. */
FERRY_INLINE ferry_pointer_record *
ferry_first_record(const ferry_zone *zone, const ferry_pointer_group *group, uint64_t bits) {
    return bits == 0 ? NULL : ferry_record_of(zone, group, ferry_first_place(group, bits));
}

/* The record of the lowest of a group's `bits`, or a zero one if that pointer was NULL. `next`
 * moves on. It does not branch, as NULL pointers follow no pattern that a processor could predict.
 */
FERRY_INLINE const ferry_pointer_record *ferry_take_record(ferry_pointer_record **next,
                                                           uint64_t non_null, uint64_t bits) {
    static const ferry_pointer_record null_record;
    const uint64_t has_record = non_null >> __builtin_ctzll(bits) & 1;
    const uint64_t zero = ferry_address_of(&null_record);
    const uint64_t chosen = zero + ((ferry_address_of(*next) - zero) & -has_record);
    *next += has_record;
    return (const void *)ferry_bytes_at(chosen);
}

/* The offsets of a segment's bytes that count. */
FERRY_INLINE ferry_span ferry_stretch_part(const ferry_stretch *stretch,
                                           const ferry_segment *segment) {
    return (ferry_span){ferry_max(ferry_offset(segment), stretch->offsets.start),
                        ferry_min(ferry_end_offset(segment), stretch->offsets.end)};
}

/* The addresses of a slot's bytes that count. */
FERRY_INLINE ferry_span ferry_slot_part(const ferry_stretch *stretch, ferry_slot_cursor slot) {
    const uint64_t start = stretch->zone->start;
    return (ferry_span){
        ferry_max(slot.place, start + stretch->offsets.start),
        ferry_min(slot.place + ferry_width(slot.slot), start + stretch->offsets.end)};
}

FERRY_INLINE void ferry_store_part(unsigned char *to, uint64_t bits, uint64_t skipped,
                                   uint64_t size) {
    if (size == sizeof bits) {
        ferry_store(to, bits, sizeof bits);
    } else {
        ferry_store(to, bits >> 8 * skipped, size);
    }
}

/* The bits in which the image differs from what ferry_store_part would write. */
FERRY_INLINE uint64_t ferry_changed_bits(const unsigned char *image, uint64_t bits,
                                         uint64_t skipped, uint64_t size) {
    const uint64_t expected = bits >> 8 * skipped;
    return ferry_load(image, size) ^ ferry_load(&expected, size);
}

/* The host's value for a plain pointer that kernels changed. False if it leads nowhere. */
static inline bool ferry_translate_plain(const ferry_move_plan *plan, uint64_t target,
                                         uint64_t *value) {
    const ferry_slot plain = {.key = FERRY_SLOT_POINTER};
    return ferry_retranslate((ferry_translator){plan->layout, true, plan->skips}, &plain, target,
                             value);
}

/* Most segments are so short that a call would take longer than the copy. */
FERRY_INLINE void ferry_copy_bytes(unsigned char *to, const unsigned char *from, size_t size) {
    if (size - 16 <= 16) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size - 32 <= 32) {
        memcpy(to, from, 32);
        memcpy(to + size - 32, from + size - 32, 32);
    } else if (size - 64 <= 32) {
        memcpy(to, from, 64);
        memcpy(to + size - 32, from + size - 32, 32);
    } else {
        memcpy(to, from, size);
    }
}

FERRY_INLINE void ferry_prefetch_host(uint64_t address, bool is_downward) {
    if (is_downward) {
        ferry_prefetch_to_write(address);
    } else {
        ferry_prefetch(address);
    }
}

FERRY_INLINE void ferry_prefetch_segment(uint64_t zone, const ferry_segment *segment,
                                         bool is_downward) {
    const uint64_t start = zone + ferry_offset(segment);
    const uint64_t end = start + ferry_min(ferry_size(segment), FERRY_MOST_PREFETCHED);
    uint64_t line = start - start % FERRY_CACHE_LINE;
    do {
        ferry_prefetch_host(line, is_downward);
        line += FERRY_CACHE_LINE;
    } while (line < end);
}

/* Whether the zone's segments all move, are short on average, and touch most of its lines. */
FERRY_INLINE bool ferry_is_dense(const ferry_zone *zone, unsigned needs, uint64_t short_size) {
    return (zone->totals.all & needs) != 0 &&
           zone->totals.bytes < short_size * zone->segment_count &&
           zone->totals.bytes + FERRY_CACHE_LINE * zone->segment_count >= FERRY_ZONE_SIZE / 2;
}

/* Copies whole segments of such a zone, from `segment` up to the stretch's last, and gives that. It
 * prefetches all lines, which takes fewer instructions than finding the right ones. */
FERRY_INLINE const ferry_segment *ferry_copy_dense(const ferry_stretch *stretch,
                                                   const ferry_segment *segment, bool is_downward) {
    const uint64_t zone = stretch->zone->start;
    const uint64_t to_image = stretch->to_image;
    const uint64_t lead = is_downward ? FERRY_PREFETCH_DISTANCE / 2 : 2 * FERRY_PREFETCH_DISTANCE;
    uint64_t line = zone + ferry_offset(segment);
    for (const ferry_segment *last = stretch->end - 1; segment < last; segment++) {
        const uint64_t host = zone + ferry_offset(segment);
        const uint64_t size = ferry_size(segment);
        unsigned char *image = ferry_bytes_at(to_image + ferry_target(segment));
        for (; line < host + size; line += FERRY_CACHE_LINE) {
            ferry_prefetch_host(line + lead, is_downward);
        }
        ferry_copy_bytes(is_downward ? ferry_bytes_at(host) : image,
                         is_downward ? image : ferry_bytes_at(host), size);
    }
    return segment;
}

/* Copies the bytes of the host's `span`, from or to there, except those of hidden slots. */
static inline void ferry_copy_visible(unsigned char *to, const unsigned char *from, ferry_span span,
                                      ferry_slot_cursor *slot) {
    uint64_t done = span.start;
    for (; slot->place < span.end; *slot = ferry_next_slot(*slot)) {
        const uint64_t end = slot->place + ferry_width(slot->slot);
        if (ferry_is_hidden(slot->slot) && end > done) {
            const uint64_t start = ferry_max(slot->place, done);
            memcpy(to + (done - span.start), from + (done - span.start), start - done);
            done = ferry_min(end, span.end);
        }
        if (end > span.end) {
            break;
        }
    }
    memcpy(to + (done - span.start), from + (done - span.start), span.end - done);
}

/* Whether any slot that has bytes in the stretch's zone could be hidden. */
FERRY_INLINE bool ferry_may_hide(const ferry_stretch *stretch, ferry_slot_cursor first) {
    return ferry_has_hidden(stretch->zone->slot_kinds | first.owner->slot_kinds);
}

#endif
