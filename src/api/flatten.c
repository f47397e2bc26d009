/* The sender's half of <ferry/detail/flat.h>: an upload's layout, packed into host memory. */
#include "api/call.h"
#include "api/flat.h"
#include "base/crew.h"
#include "layout/place.h"
#include "layout/sort.h"
#include "transfer/pack.h"

#include <stdlib.h>

#define PART_SIZE (128 * FERRY_KIB)

/* A large array that touched its neighbour would lose its alignment in the receiver's upload. */
enum { MARGIN = 16 };

struct ferry_flat_ {
    ferry_map segments; /* in order of their targets */
    ferry_slot_table table;
    unsigned threads;
};

static int compare_targets(const void *first, const void *second) {
    return ferry_compare(((const ferry_record *)first)->target,
                         ((const ferry_record *)second)->target);
}

static ferry_status lay_out(ferry_call *call, ferry_packing *packing) {
    FERRY_TRY(ferry_call_walk(call));
    FERRY_TRY(ferry_call_merge(call));
    ferry_journal_step(&call->journal, "place");
    FERRY_TRY(ferry_packing_measure(packing, call->threads));
    FERRY_TRY(
        ferry_call_explain(call, ferry_packing_assign(packing, FERRY_FLAT_BASE, call->threads)));
    return ferry_call_resolve(call, (ferry_resolution){0});
}

static ferry_status flatten(ferry_call *call, ferry_flat_ **flat, ferry_flat_header_ *header) {
    ferry_shape *shape = &call->shape;
    const ferry_atlas atlas = {&shape->segments, 0, NULL};
    ferry_packing packing = {.shape = shape, .margin = MARGIN};
    uint64_t root = FERRY_FLAT_BASE;
    const ferry_status status = lay_out(call, &packing);
    ferry_release(packing.offsets);
    FERRY_TRY(status);
    *flat = ferry_allocate(sizeof **flat);
    if (*flat == NULL) {
        return FERRY_E_HOST_MEMORY;
    }
    (void)ferry_atlas_translate(&atlas, call->route.root, &root);
    *header = (ferry_flat_header_){packing.size, root - FERRY_FLAT_BASE, call->route.count,
                                   packing.alignment, call->survey.signature};
    if (!shape->is_packed) {
        qsort(shape->segments.records, shape->segments.count, sizeof(ferry_record),
              compare_targets);
    }
    **flat = (ferry_flat_){
        shape->segments, {shape->slots, ferry_has_hidden(shape), NULL, false}, call->threads};
    shape->segments = (ferry_map){0};
    shape->slots = (ferry_map){0};
    return FERRY_OK;
}

ferry_status ferry_flat_open_(ferry_flat_ **flat, ferry_flat_header_ *header,
                              const ferry_type *type, const void *host, size_t count,
                              const ferry_options *options) {
    ferry_order order;
    ferry_call call;
    *flat = NULL;
    FERRY_TRY(ferry_order_read(&order, type, host, count, options));
    order.options.base = NULL;
    ferry_call_begin(&call, "ferry_flatten", &order, FERRY_TO_CLONE);
    call.route.is_signed = true;
    return ferry_call_end(&call, flatten(&call, flat, header));
}

typedef struct piece {
    const ferry_flat_ *flat;
    uint64_t start;
    size_t size;
    unsigned char *bytes;
} piece;

static size_t first_ending_after(const ferry_map *segments, uint64_t target) {
    size_t low = 0;
    for (size_t high = segments->count; low < high;) {
        const ferry_record *middle = &segments->records[low + (high - low) / 2];
        if (middle->target + middle->size <= target) {
            low = (size_t)(middle - segments->records) + 1;
        } else {
            high = (size_t)(middle - segments->records);
        }
    }
    return low;
}

static ferry_status pack_part(void *argument, unsigned seat, size_t index) {
    const piece *whole = argument;
    const ferry_map *segments = &whole->flat->segments;
    const uint64_t start = whole->start + index * PART_SIZE;
    const uint64_t end = ferry_min(start + PART_SIZE, whole->start + whole->size);
    unsigned char *bytes = whole->bytes + index * PART_SIZE;
    size_t next_slot = 0;
    uint64_t last_host = 0;
    (void)seat;
    memset(bytes, 0, end - start); /* padding must not carry stray memory to another process */
    for (size_t i = first_ending_after(segments, start);
         i < segments->count && segments->records[i].target < end; i++) {
        const ferry_record *segment = &segments->records[i];
        const uint64_t from = ferry_max(segment->target, start);
        const uint64_t host = ferry_start(segment) + (from - segment->target);
        if (host < last_host) {
            next_slot = 0;
        }
        last_host = host;
        if (ferry_has(segment, FERRY_UP)) {
            ferry_pack(&whole->flat->table, &next_slot, host,
                       ferry_min(segment->target + segment->size, end) - from,
                       bytes + (from - start));
        }
    }
    return FERRY_OK;
}

void ferry_flat_pack_(const ferry_flat_ *flat, uint64_t offset, size_t size, void *bytes) {
    piece whole = {flat, FERRY_FLAT_BASE + offset, size, bytes};
    (void)ferry_parallel(flat->threads, ferry_divide_up(size, PART_SIZE), pack_part, &whole);
}

void ferry_flat_close_(ferry_flat_ *flat) {
    if (flat != NULL) {
        ferry_map_free(&flat->segments);
        ferry_map_free(&flat->table.slots);
        ferry_release(flat);
        ferry_tidy_up();
    }
}

ferry_status ferry_flat_fail_(ferry_status status, const char *message) {
    return ferry_fail(status, "%s", message);
}
