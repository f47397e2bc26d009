#include "layout/zone_sort.h"

#include <stdlib.h>

enum {
    DIGIT_BITS = FERRY_ZONE_BITS / 2,
    DIGITS = 1 << DIGIT_BITS,
    MOST_INSERTED = 32,
    FEWEST_RANKED = 256,
    WORDS_IN_A_ZONE = (1 << FERRY_ZONE_BITS) / 8,
    BITMAP_WORDS = WORDS_IN_A_ZONE / 64
};

FERRY_HOT ferry_record read_record(const uint64_t *words, ferry_form form) {
    return (ferry_record){words[0], {words[1]}, form == FERRY_FULL ? words[2] : 0};
}

/* The compiler's own is a library call, unless it may assume a recent processor. */
FERRY_HOT size_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56;
}

FERRY_HOT size_t word_in_zone(uint64_t key) {
    return (key >> 16) / 8 % WORDS_IN_A_ZONE;
}

/* Mostly no two records start in the same word. A bitmap of those words then gives each record its
 * place at once. False if two do. */
static bool place_by_rank(const ferry_excerpts *excerpts, size_t count, ferry_record *records) {
    uint64_t bitmap[BITMAP_WORDS] = {0};
    uint32_t before[BITMAP_WORDS];
    size_t total = 0;
    for (size_t i = 0; i < excerpts->count; i++) {
        const ferry_excerpt excerpt = excerpts->items[i];
        for (const uint64_t *at = excerpt.words; at < excerpt.end; at += 2 + excerpt.form) {
            bitmap[word_in_zone(*at) / 64] |= (uint64_t)1 << word_in_zone(*at) % 64;
        }
    }
    for (size_t i = 0; i < BITMAP_WORDS; i++) {
        before[i] = (uint32_t)total;
        total += count_bits(bitmap[i]);
    }
    for (size_t i = 0; i < excerpts->count && total == count; i++) {
        const ferry_excerpt excerpt = excerpts->items[i];
        for (const uint64_t *at = excerpt.words; at < excerpt.end; at += 2 + excerpt.form) {
            const size_t word = word_in_zone(*at);
            const uint64_t lower = bitmap[word / 64] & (((uint64_t)1 << word % 64) - 1);
            records[before[word / 64] + count_bits(lower)] = read_record(at, excerpt.form);
        }
    }
    return total == count;
}

static void read_all(const ferry_excerpts *excerpts, ferry_record *records) {
    for (size_t i = 0; i < excerpts->count; i++) {
        const ferry_excerpt excerpt = excerpts->items[i];
        for (const uint64_t *at = excerpt.words; at < excerpt.end; at += 2 + excerpt.form) {
            *records++ = read_record(at, excerpt.form);
        }
    }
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

/* Rows that were allocated in order are logged in order. A few records tell whether to try that. */
static bool looks_ordered(const ferry_excerpts *excerpts) {
    const ferry_excerpt sample = excerpts->items[excerpts->count / 2];
    const size_t stride = 2 + (size_t)sample.form;
    const size_t count = ferry_min((size_t)(sample.end - sample.words) / stride, MOST_INSERTED);
    for (size_t i = 1; i < count; i++) {
        if (sample.words[i * stride] < sample.words[(i - 1) * stride]) {
            return false;
        }
    }
    return true;
}

static int compare_excerpts(const void *first, const void *second) {
    return ferry_compare(*((const ferry_excerpt *)first)->words,
                         *((const ferry_excerpt *)second)->words);
}

static bool read_in_order(const ferry_excerpts *excerpts, size_t count, ferry_record *records) {
    qsort(excerpts->items, excerpts->count, sizeof(ferry_excerpt), compare_excerpts);
    read_all(excerpts, records);
    return is_sorted(records, count);
}

bool ferry_sort_zone(const ferry_excerpts *excerpts, size_t count, ferry_record *records,
                     ferry_scratch *scratch) {
    ferry_prefetch_range(ferry_address_of(records),
                         ferry_min(count, WORDS_IN_A_ZONE) * sizeof *records);
    if (count >= FEWEST_RANKED &&
        ((looks_ordered(excerpts) && read_in_order(excerpts, count, records)) ||
         (count <= WORDS_IN_A_ZONE && place_by_rank(excerpts, count, records)))) {
        return true;
    }
    read_all(excerpts, records);
    if (count <= MOST_INSERTED) {
        insertion_sort(records, count);
    } else if (!is_sorted(records, count)) {
        if (!FERRY_LIST_RESERVE(scratch, count)) {
            return false;
        }
        radix_sort(records, count, scratch->items);
    }
    return true;
}
