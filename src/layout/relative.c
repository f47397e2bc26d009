#include "layout/relative.h"

#include "base/crew.h"
#include "base/error.h"

enum { LONGEST_CHAIN = 64 };

/* Where statements of several kinds anchor a slot, that of its own kind counts. */
static uint64_t anchor_of(const ferry_shape *shape, const ferry_record *slot) {
    const ferry_record *anchors = shape->anchors.records;
    size_t rank =
        ferry_has(slot, FERRY_ANCHORED) ? ferry_map_rank(&shape->anchors, ferry_start(slot)) : 0;
    for (; rank != 0 && ferry_start(&anchors[rank - 1]) == ferry_start(slot); rank--) {
        if (ferry_kind(&anchors[rank - 1]) == ferry_kind(slot)) {
            return anchors[rank - 1].value;
        }
    }
    return 0;
}

/* The pointer from which a relative one keeps its distance in the end, or NULL. */
static const ferry_record *find_base(const ferry_shape *shape, const ferry_record *slot) {
    for (int i = 0; i < LONGEST_CHAIN && slot != NULL; i++) {
        if (ferry_kind(slot) != FERRY_SLOT_RELATIVE) {
            return ferry_kind(slot) <= FERRY_SLOT_SCRATCH ? slot : NULL;
        }
        slot = ferry_map_at(&shape->slots, anchor_of(shape, slot));
    }
    return NULL;
}

static uint64_t keep_distance(uint64_t value, uint64_t base, uint64_t base_result) {
    return value == 0 && base != 0 ? 0 : base_result + (value - base);
}

static ferry_status tie_slice(void *argument, unsigned seat, size_t slice) {
    ferry_shape *shape = argument;
    (void)seat;
    for (size_t i = slice * FERRY_SLICE; i < ferry_slice_end(&shape->slots, slice); i++) {
        ferry_record *slot = &shape->slots.records[i];
        if (ferry_kind(slot) != FERRY_SLOT_RELATIVE) {
            continue;
        }
        const ferry_record *base = find_base(shape, slot);
        if (base == NULL) {
            (void)ferry_shape_blame(shape, FERRY_FAULT_NO_BASE, ferry_start(slot));
        } else {
            slot->target = keep_distance(slot->value, base->value, base->target);
        }
    }
    return FERRY_OK;
}

ferry_status ferry_shape_tie(ferry_shape *shape, unsigned threads) {
    FERRY_TRY(ferry_map_index(&shape->slots, threads));
    FERRY_TRY(ferry_map_index(&shape->anchors, threads));
    FERRY_TRY(ferry_parallel(threads, ferry_slice_count(&shape->slots), tie_slice, shape));
    return ferry_shape_status(shape);
}

static bool retranslate_plain(const ferry_retranslation *how, const ferry_record *slot,
                              uint64_t *result) {
    const uint64_t current = how->current(how->argument, slot);
    const uint64_t before = how->is_downward ? slot->target : slot->value;
    const uint64_t anchor = anchor_of(how->shape, slot);
    if (current == before || ferry_is_hidden(slot)) {
        *result = how->is_downward ? slot->value : slot->target;
        return true;
    }
    if (current == 0 || ferry_kind(slot) == FERRY_SLOT_KEEP) {
        *result = current;
        return true;
    }
    if (!ferry_atlas_translate_edge(how->atlas, current + anchor, result)) {
        return false;
    }
    *result -= anchor;
    return true;
}

bool ferry_retranslate(const ferry_retranslation *how, const ferry_record *slot, uint64_t *result) {
    if (ferry_kind(slot) != FERRY_SLOT_RELATIVE) {
        return retranslate_plain(how, slot, result);
    }
    const ferry_record *base = find_base(how->shape, slot);
    uint64_t base_result = 0;
    if (base == NULL || !retranslate_plain(how, base, &base_result)) {
        return false;
    }
    *result = keep_distance(how->current(how->argument, slot), how->current(how->argument, base),
                            base_result);
    return true;
}
