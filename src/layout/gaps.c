#include "layout/gaps.h"

enum { TRIES_IN_A_CLASS = 8, SMALLEST_GAP = 8 };

static unsigned class_of(uint64_t size) {
    return FERRY_GAP_CLASSES - 1 - (unsigned)__builtin_clzll(size);
}

static bool add_gap(ferry_gaps *gaps, uint64_t start, uint64_t end) {
    if (end < start + SMALLEST_GAP) {
        return true;
    }
    ferry_spans *spans = &gaps->classes[class_of(end - start)];
    return FERRY_LIST_ADD(spans, (ferry_span){start, end});
}

bool ferry_gaps_find(ferry_gaps *gaps, const ferry_spans *blocks, const ferry_map *occupied) {
    for (size_t block = 0; block < blocks->count; block++) {
        const ferry_span span = blocks->items[block];
        uint64_t cursor = span.start;
        for (size_t i = ferry_map_seek(occupied, 0, span.start);
             i < occupied->count && ferry_start(&occupied->records[i]) < span.end; i++) {
            if (!add_gap(gaps, cursor, ferry_start(&occupied->records[i]))) {
                return false;
            }
            cursor = ferry_max(cursor, ferry_end(&occupied->records[i]));
        }
        if (!add_gap(gaps, cursor, span.end)) {
            return false;
        }
    }
    return true;
}

/* What is left of a gap goes on top of its class, so runs that follow each other stay together. */
bool ferry_gaps_take(ferry_gaps *gaps, ferry_need need, uint64_t *address) {
    for (unsigned index = class_of(need.size); index < FERRY_GAP_CLASSES; index++) {
        ferry_spans *spans = &gaps->classes[index];
        for (size_t i = spans->count; i-- > 0 && spans->count - i <= TRIES_IN_A_CLASS;) {
            const ferry_span gap = spans->items[i];
            *address = ferry_align_like(gap.start, need.model, need.modulus);
            if (ferry_span_holds(gap, *address, need.size)) {
                spans->items[i] = spans->items[--spans->count];
                return add_gap(gaps, *address + need.size, gap.end);
            }
        }
    }
    *address = 0;
    return true;
}

void ferry_gaps_free(ferry_gaps *gaps) {
    for (unsigned i = 0; i < FERRY_GAP_CLASSES; i++) {
        FERRY_LIST_FREE(&gaps->classes[i]);
    }
}
