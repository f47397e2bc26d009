#include "api/outputs.h"

#include "layout/merge.h"
#include "layout/reverse.h"
#include "layout/sort.h"
#include "transfer/lodger.h"

#include <stdlib.h>

static bool is_unallocated(const ferry_shape *shape, size_t index) {
    return shape->annexes.items[index].kind == FERRY_SLOT_OUTPUT &&
           !ferry_annex_is_twin(shape, index);
}

static ferry_status take_blocks(ferry_copy *copy, ferry_map *blocks, ferry_map *rows) {
    const ferry_shape *shape = &copy->shape;
    ferry_lodger lodger = ferry_lodger_begin(&copy->order.options, shape);
    ferry_status status = FERRY_OK;
    for (size_t i = 0; i < shape->annexes.count && status == FERRY_OK; i++) {
        const ferry_annex *annex = &shape->annexes.items[i];
        const unsigned tag = annex->tag | (annex->pitch_place != 0 ? FERRY_MATRIX_ROW : 0U);
        const uint64_t size = annex->rows * annex->row_size;
        uint64_t host = 0;
        if (!is_unallocated(shape, i)) {
            continue;
        }
        status =
            ferry_lodger_take(&lodger, size, (uint64_t)1 << (tag & FERRY_ALIGNMENT_MASK), &host);
        if (status == FERRY_OK) {
            blocks->records[blocks->count++] =
                (ferry_record){ferry_key(host, 0), {size}, annex->place};
        }
        for (uint64_t row = 0; row < annex->rows && status == FERRY_OK; row++) {
            rows->records[rows->count++] =
                (ferry_record){ferry_key(host + row * annex->row_size, tag),
                               {annex->row_size},
                               annex->target + row * ferry_device_pitch(annex)};
        }
    }
    ferry_lodger_end(&lodger);
    return status;
}

/* Makes the call's shape the copy's segments with the new rows, and its other annexes. */
static ferry_status add_rows(ferry_call *call, ferry_map *rows) {
    const ferry_shape *old = &call->copy->shape;
    ferry_shape *shape = &call->shape;
    qsort(rows->records, rows->count, sizeof *rows->records, ferry_compare_keys);
    FERRY_TRY(ferry_map_merge(&old->segments, rows, &shape->segments));
    if (old->extents.records != NULL) {
        FERRY_TRY(ferry_map_merge(&old->extents, rows, &shape->extents));
    }
    for (size_t i = 0; i < old->annexes.count; i++) {
        if (old->annexes.items[i].kind != FERRY_SLOT_OUTPUT &&
            !FERRY_LIST_ADD(&shape->annexes, old->annexes.items[i])) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    FERRY_TRY(ferry_map_index(&shape->segments, call->threads));
    FERRY_TRY(ferry_shape_count(shape, call->threads));
    return ferry_shape_find_neighbours(shape, call->threads);
}

static ferry_status check_writable(ferry_call *call, const ferry_map *blocks) {
    ferry_span span = {0, 0};
    for (size_t i = 0; i < blocks->count; i++) {
        const uint64_t place = blocks->records[i].target;
        FERRY_TRY(ferry_access_update(&call->access, FERRY_WRITABLE, place, sizeof(void *), &span));
        if (!ferry_span_holds(span, place, sizeof(void *))) {
            return ferry_fail(
                FERRY_E_POINTER,
                "%s: a FERRY_OUT pointer is NULL, and lies in memory that is not writable",
                call->order->type->name);
        }
    }
    return FERRY_OK;
}

/* The pointer may lie in memory that does not come back, so it is written here. */
static void aim_pointers(ferry_shape *old, const ferry_map *blocks) {
    const ferry_record *block = blocks->records;
    for (size_t i = 0; i < old->annexes.count; i++) {
        const ferry_annex *annex = &old->annexes.items[i];
        if (!is_unallocated(old, i)) {
            continue;
        }
        ferry_record *slot = ferry_map_at(&old->slots, annex->place);
        slot->key = ferry_key(annex->place, FERRY_SLOT_POINTER);
        slot->value = ferry_start(block++);
        ferry_store(ferry_bytes_at(annex->place), slot->value, sizeof(void *));
        if (annex->pitch_place != 0) {
            ferry_store(ferry_bytes_at(annex->pitch_place), annex->row_size,
                        ferry_width(ferry_map_at(&old->slots, annex->pitch_place)));
        }
    }
}

static void commit(ferry_call *call, const ferry_map *blocks) {
    ferry_shape *old = &call->copy->shape;
    ferry_shape *shape = &call->shape;
    aim_pointers(old, blocks);
    shape->slots = old->slots;
    shape->anchors = old->anchors;
    shape->slot_kinds = old->slot_kinds & ~(1U << FERRY_SLOT_OUTPUT);
    old->slots = (ferry_map){0};
    old->anchors = (ferry_map){0};
    ferry_copy_swap_shape(call->copy, shape);
    ferry_shape_free(shape);
    memset(shape, 0, sizeof *shape);
    call->copy->likeness.is_known = false;
}

static ferry_status prepare(ferry_call *call, ferry_map *blocks, ferry_map *rows) {
    FERRY_TRY(take_blocks(call->copy, blocks, rows));
    FERRY_TRY(check_writable(call, blocks));
    return add_rows(call, rows);
}

ferry_status ferry_allocate_outputs(ferry_call *call, ferry_map *blocks) {
    const ferry_shape *shape = &call->copy->shape;
    size_t row_count = 0;
    if (!ferry_has_slots_of(shape, FERRY_SLOT_OUTPUT)) {
        return FERRY_OK;
    }
    for (size_t i = 0; i < shape->annexes.count; i++) {
        row_count += is_unallocated(shape, i) ? shape->annexes.items[i].rows : 0;
    }
    *blocks = (ferry_map){ferry_allocate(shape->annexes.count * sizeof *blocks->records), 0, NULL};
    ferry_map rows = {ferry_allocate(row_count * sizeof *rows.records), 0, NULL};
    const ferry_status status =
        blocks->records && rows.records ? prepare(call, blocks, &rows) : FERRY_E_HOST_MEMORY;
    ferry_map_free(&rows);
    if (status == FERRY_OK) {
        commit(call, blocks);
    }
    for (; status != FERRY_OK && blocks->count != 0; blocks->count--) {
        ferry_release_user_block(&call->order->options,
                                 ferry_start(&blocks->records[blocks->count - 1]));
    }
    return status;
}

void ferry_release_unseen_outputs(const ferry_copy *copy, const ferry_map *blocks) {
    const ferry_shape *shape = &copy->shape;
    for (size_t i = 0; i < blocks->count; i++) {
        const ferry_record *block = &blocks->records[i];
        const ferry_record *slot = ferry_map_at(&shape->slots, block->target);
        const size_t first = ferry_map_seek(&shape->segments, 0, ferry_start(block));
        const bool is_reached = first < shape->segments.count &&
                                ferry_start(&shape->segments.records[first]) < ferry_end(block);
        if (!is_reached && slot != NULL && slot->value - ferry_start(block) > block->size) {
            ferry_release_user_block(&copy->order.options, ferry_start(block));
        }
    }
}
