#include "layout/flip.h"

#include "base/crew.h"
#include "base/error.h"
#include "layout/merge.h"
#include "layout/reverse.h"
#include "layout/sort.h"

#include <stdlib.h>

typedef struct flipper {
    const ferry_shape *found;
    const ferry_shape *old;
    ferry_logs logs;
    atomic_bool *keeps_room; /* for each of the old shape's reversed segments */
} flipper;

/* Addresses are asked for in order, so the segment is mostly the last one or the next. */
static uint64_t host_address(const ferry_map *segments, size_t *hint, uint64_t address) {
    *hint = ferry_map_seek(segments, *hint, address + 1) - 1;
    return ferry_translate(&segments->records[*hint], address);
}

/* A kernel may take a plain array for a matrix. Its rows still lie as that array did, and in its
 * room. */
static bool is_row_of_array(const flipper *self, const ferry_record *extent) {
    if (!ferry_has(extent, FERRY_MATRIX_ROW) || ferry_has(extent, FERRY_ADOPTED)) {
        return false;
    }
    return !ferry_has(ferry_map_cover(&self->old->reversed, ferry_start(extent)), FERRY_MATRIX_ROW);
}

static ferry_status flip_extents(void *argument, unsigned seat, size_t slice) {
    const flipper *self = argument;
    const ferry_map *extents = ferry_extents(self->found);
    size_t hint = 0;
    for (size_t i = slice * FERRY_SLICE; i < ferry_slice_end(extents, slice); i++) {
        const ferry_record *extent = &extents->records[i];
        const uint64_t host = host_address(&self->found->segments, &hint, ferry_start(extent));
        const unsigned lost =
            FERRY_MARKED | (is_row_of_array(self, extent) ? FERRY_MATRIX_ROW : 0U);
        const unsigned tag = ferry_tag(extent) & ~lost;
        const ferry_record turned = {ferry_key(host, tag), {extent->size}, ferry_start(extent)};
        if (!ferry_log_put(&self->logs.seats[seat], FERRY_EXTENTS, turned)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    return FERRY_OK;
}

/* An array that shrank to nothing is reached by its pointer alone, at either end. */
static void keep_room_of_empty(const flipper *self, const ferry_record *slot) {
    const ferry_map *old = &self->old->reversed;
    for (uint64_t back = 0; back < 2; back++) {
        const ferry_record *segment = ferry_map_cover(old, slot->value - back);
        if (segment != NULL && ferry_translate(segment, slot->value) == slot->target) {
            atomic_store_explicit(&self->keeps_room[segment - old->records], true,
                                  memory_order_relaxed);
            return;
        }
    }
}

static ferry_status flip_slots(void *argument, unsigned seat, size_t slice) {
    const flipper *self = argument;
    const ferry_map *slots = &self->found->slots;
    size_t hint = 0;
    for (size_t i = slice * FERRY_SLICE; i < ferry_slice_end(slots, slice); i++) {
        const ferry_record *slot = &slots->records[i];
        const uint64_t host = host_address(&self->found->segments, &hint, ferry_start(slot));
        const ferry_record turned = {ferry_key(host, ferry_tag(slot)), {slot->target}, slot->value};
        if (!ferry_log_put(&self->logs.seats[seat], FERRY_SLOTS, turned)) {
            return FERRY_E_HOST_MEMORY;
        }
        if (ferry_kind(slot) == FERRY_SLOT_EMPTY) {
            keep_room_of_empty(self, slot);
        }
    }
    return FERRY_OK;
}

static bool is_whole_piece(const ferry_map *segments, size_t index) {
    return !ferry_has(&segments->records[index], FERRY_JOINED) &&
           ferry_piece_end(segments, index) == index + 1;
}

static ferry_status find_rooms(void *argument, unsigned seat, size_t slice) {
    const flipper *self = argument;
    const ferry_map *segments = &self->found->segments;
    const ferry_map *old = &self->old->reversed;
    size_t rank = 0;
    (void)seat;
    for (size_t i = slice * FERRY_SLICE; i < ferry_slice_end(segments, slice); i++) {
        const ferry_record *segment = &segments->records[i];
        rank = ferry_map_seek(old, rank, ferry_start(segment) + 1);
        if (ferry_has(segment, FERRY_ADOPTED) || rank == 0 ||
            (ferry_start(&old->records[rank - 1]) == ferry_start(segment) &&
             old->records[rank - 1].size == segment->size && is_whole_piece(old, rank - 1))) {
            continue;
        }
        for (size_t k = rank - 1;
             k < old->count && ferry_start(&old->records[k]) < ferry_end(segment); k++) {
            atomic_store_explicit(&self->keeps_room[k], true, memory_order_relaxed);
        }
    }
    return FERRY_OK;
}

/* A matrix's row may overlap nothing, so one that shrank keeps no room. */
static ferry_status log_rooms(void *argument, unsigned seat, size_t slice) {
    const flipper *self = argument;
    const ferry_map *old = &self->old->reversed;
    size_t first = 0;
    size_t limit = 0;
    ferry_pieces_of_slice(old, slice, &first, &limit);
    for (size_t end = 0; first < limit; first = end) {
        const ferry_record *head = &old->records[first];
        unsigned tag = FERRY_ROOM | (unsigned)(head->key & FERRY_ALIGNMENT_MASK);
        bool is_kept = false;
        end = ferry_piece_end(old, first);
        for (size_t i = first; i < end; i++) {
            is_kept |= atomic_load_explicit(&self->keeps_room[i], memory_order_relaxed);
            tag |= ferry_tag(&old->records[i]) & FERRY_MAY_TRAVEL;
        }
        const ferry_record room = {ferry_key(head->target, tag),
                                   {ferry_end(&old->records[end - 1]) - ferry_start(head)},
                                   ferry_start(head)};
        if (is_kept && head->target != 0 && !ferry_has(head, FERRY_ADOPTED | FERRY_MATRIX_ROW) &&
            !ferry_log_put(&self->logs.seats[seat], FERRY_EXTENTS, room)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    return FERRY_OK;
}

static ferry_status flip_anchors(const ferry_shape *found, ferry_map *anchors) {
    const ferry_atlas atlas = {&found->segments, 0, NULL};
    if (found->anchors.count == 0) {
        return FERRY_OK;
    }
    anchors->records = ferry_allocate(found->anchors.count * sizeof *anchors->records);
    if (anchors->records == NULL) {
        return FERRY_E_HOST_MEMORY;
    }
    for (; anchors->count < found->anchors.count; anchors->count++) {
        ferry_record anchor = found->anchors.records[anchors->count];
        uint64_t place = 0;
        (void)ferry_atlas_translate(&atlas, ferry_start(&anchor), &place);
        anchor.key = ferry_key(place, ferry_tag(&anchor));
        if (ferry_kind(&anchor) == FERRY_SLOT_RELATIVE) {
            (void)ferry_atlas_translate(&atlas, anchor.value, &anchor.value);
        }
        anchors->records[anchors->count] = anchor;
    }
    qsort(anchors->records, anchors->count, sizeof *anchors->records, ferry_compare_keys);
    return FERRY_OK;
}

static int compare_targets(const void *first, const void *second) {
    return ferry_compare(((const ferry_annex *)first)->target,
                         ((const ferry_annex *)second)->target);
}

/* Scratch belongs to the pointer that has it now: kernels swap such buffers. */
static ferry_status carry_scratch(const ferry_shape *old, ferry_shape *shape) {
    for (size_t i = 0; i < old->annexes.count; i++) {
        ferry_annex annex = old->annexes.items[i];
        const bool is_repeat = i != 0 && annex.target == old->annexes.items[i - 1].target;
        annex.place = 0;
        if (annex.kind == FERRY_SLOT_SCRATCH && !is_repeat &&
            !FERRY_LIST_ADD(&shape->annexes, annex)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    if (shape->annexes.count == 0) {
        return FERRY_OK;
    }
    qsort(shape->annexes.items, shape->annexes.count, sizeof(ferry_annex), compare_targets);
    for (size_t i = 0; i < shape->slots.count; i++) {
        const ferry_record *slot = &shape->slots.records[i];
        const ferry_annex wanted = {.target = slot->target};
        ferry_annex *annex = ferry_kind(slot) != FERRY_SLOT_SCRATCH
                                 ? NULL
                                 : bsearch(&wanted, shape->annexes.items, shape->annexes.count,
                                           sizeof wanted, compare_targets);
        if (annex != NULL) {
            annex->place = ferry_start(slot);
        }
    }
    ferry_shape_sort_annexes(shape);
    return FERRY_OK;
}

static ferry_status flip(flipper *self, ferry_shape *shape, unsigned threads) {
    const ferry_shape *found = self->found;
    FERRY_TRY(ferry_parallel(threads, ferry_slice_count(ferry_extents(found)), flip_extents, self));
    FERRY_TRY(ferry_parallel(threads, ferry_slice_count(&found->slots), flip_slots, self));
    FERRY_TRY(ferry_parallel(threads, ferry_slice_count(&found->segments), find_rooms, self));
    FERRY_TRY(ferry_parallel(threads, ferry_slice_count(&self->old->reversed), log_rooms, self));
    FERRY_TRY(ferry_shape_sort(shape, &self->logs));
    FERRY_TRY(ferry_shape_merge(shape, FERRY_CARRY_TARGETS, threads));
    FERRY_TRY(flip_anchors(found, &shape->anchors));
    FERRY_TRY(carry_scratch(self->old, shape));
    shape->slot_kinds = found->slot_kinds;
    return ferry_shape_find_neighbours(shape, threads);
}

ferry_status ferry_shape_flip(const ferry_shape *found, const ferry_shape *old, ferry_shape *shape,
                              unsigned threads) {
    flipper self = {
        found, old, {0}, ferry_allocate_zeroed(old->reversed.count * sizeof(atomic_bool))};
    const ferry_status status = self.keeps_room != NULL && ferry_logs_create(&self.logs, threads)
                                    ? flip(&self, shape, threads)
                                    : FERRY_E_HOST_MEMORY;
    ferry_logs_free(&self.logs);
    ferry_release(self.keeps_room);
    return status;
}
