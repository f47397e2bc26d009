/* What upload, push and pull make of a kernel walk. */
#include "api/anywhere/anywhere.h"

#include "base/containers/spans.h"
#include "device/scatter.h"
#include "kernel_walk/results/compacted.h"
#include "layout/place/place.h"

static ferry_status aim_at_buffers(ferry_device_use *use, const ferry_kernel_log *log) {
    ferry_scatter scatter = {.use = use, .kind = FERRY_MOVE_UP};
    for (size_t i = 0; i < log->buffers.count; i++) {
        const ferry_buffer *buffer = &log->buffers.items[i];
        ferry_scatter_add(&scatter, (ferry_move){ferry_compacted_target(log, buffer->place),
                                                 ferry_address_of(&buffer->target),
                                                 sizeof buffer->target, 0});
    }
    return ferry_scatter_end(&scatter);
}

static ferry_status place_buffers(ferry_copy *copy, ferry_placement *placement) {
    FERRY_TRY(ferry_placement_measure(placement));
    FERRY_TRY(ferry_block_allocate(&copy->use, placement->size, placement->alignment, copy,
                                   &copy->blocks));
    const uint64_t block = copy->blocks->span.start;
    FERRY_TRY(ferry_placement_assign(placement, block));
    FERRY_TRY(ferry_use_wait(&copy->use));
    return ferry_move_once(&copy->use, FERRY_MOVE_ZERO, (ferry_move){block, 0, placement->size, 0});
}

/* They get a block of their own, through a layout that has nothing else. */
static ferry_status add_buffers(ferry_copy *copy, ferry_kernel_log *log) {
    ferry_layout layout = {.buffers = log->buffers};
    ferry_placement placement = {.layout = &layout, .threads = 1, .is_fresh = true};
    const ferry_status status = place_buffers(copy, &placement);
    ferry_placement_free(&placement);
    return status != FERRY_OK ? status : aim_at_buffers(&copy->use, log);
}

/* The copy frees its log and its blocks, whatever the result. */
ferry_status ferry_upload_with_kernels(ferry_call *call, bool *is_done) {
    ferry_copy *copy = call->copy;
    ferry_kernel_result result;
    *is_done = false;
    if (!ferry_may_use_kernels(call, &copy->use)) {
        return FERRY_OK;
    }
    FERRY_TRY(ferry_walk_host_with_kernels(call, &copy->blocks, &result));
    if (result.refusal != NULL) {
        return FERRY_OK;
    }
    ferry_kernel_log *log = ferry_allocate(sizeof *log);
    if (log == NULL) {
        ferry_kernel_log_free(&result.log);
        return FERRY_E_HOST_MEMORY;
    }
    *log = result.log;
    *is_done = true;
    copy->kernel_log = log;
    copy->has_output_below_input = log->has_output_below_input;
    copy->suits_kernels = true;
    copy->kernel_walks++;
    return log->buffers.count == 0 ? FERRY_OK : add_buffers(copy, log);
}

ferry_status ferry_find_layout_for_push(ferry_call *call) {
    ferry_copy *copy = call->copy;
    ferry_kernel_result result = {.refusal = ""};
    if (ferry_may_use_kernels(call, &copy->use)) {
        FERRY_TRY(ferry_walk_host_with_kernels(call, NULL, &result));
    }
    if (result.refusal != NULL) {
        return ferry_call_find_layout(call, &copy->layout);
    }
    const ferry_status status = ferry_copy_to_logs(&result.log, call->threads, &call->result.logs);
    call->result.has_output_below_input = result.log.has_output_below_input;
    ferry_kernel_log_free(&result.log);
    FERRY_TRY(status);
    FERRY_TRY(ferry_call_lay_out(call, &copy->layout));
    copy->suits_kernels = true;
    copy->kernel_walks++;
    return FERRY_OK;
}

/* Blocks that share a zone share a page of the device too, so what lies between can be read. */
static ferry_status list_blocks(const ferry_copy *copy, ferry_spans *spans) {
    for (const ferry_block *block = copy->blocks; block != NULL; block = block->sibling) {
        if (!ferry_spans_add(spans, block->span)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    ferry_spans_unite(spans);
    for (size_t i = 1; i < spans->count; i++) {
        if (ferry_zone_start(spans->items[i].start) < spans->items[i - 1].end) {
            spans->items[i - 1].end = spans->items[i].start;
        }
    }
    ferry_spans_unite(spans);
    return FERRY_OK;
}

static size_t list_holder_types(const ferry_layout *layout, const ferry_type **types) {
    size_t count = 0;
    for (size_t i = 0; i < layout->spare_rooms.count && count < MOST_HOLDER_TYPES; i++) {
        size_t k = 0;
        types[count] = layout->spare_rooms.items[i].type;
        while (types[k] != types[count]) {
            k++;
        }
        count += k == count;
    }
    return count;
}

static uint64_t most_entries(const ferry_layout *layout) {
    uint64_t records = 0;
    for (size_t i = 0; i < layout->zone_count; i++) {
        records += layout->zones[i].record_count;
    }
    return ferry_max(records, layout->segment_count) + layout->slot_count +
           4 * layout->spare_rooms.count + (1 << 16);
}

static ferry_status walk_copy(ferry_call *call, const ferry_spans *blocks, ferry_match *match) {
    ferry_copy *copy = call->copy;
    const ferry_type *types[MOST_HOLDER_TYPES];
    const ferry_kernel_params params = {.walk = &call->params,
                                        .root = ferry_copy_device_root(copy),
                                        .side = FERRY_SIDE_COPY_,
                                        .use = &copy->use,
                                        .entries = most_entries(&copy->layout),
                                        .types = types,
                                        .type_count = list_holder_types(&copy->layout, types),
                                        .spans = blocks->items,
                                        .span_count = blocks->count,
                                        .timing = &call->timing};
    ferry_kernel_result result;
    FERRY_TRY(ferry_call_kernel_walk(call, &params, &result));
    if (result.refusal != NULL) {
        return FERRY_OK;
    }
    ferry_timing_step(&call->timing, "match");
    const ferry_status status =
        ferry_match_log(&result.log, &copy->layout, call->threads, &call->result.logs, match);
    call->result.has_output_below_input = result.log.has_output_below_input;
    ferry_kernel_log_free(&result.log);
    if (status == FERRY_OK && *match == FERRY_MATCH_NONE) {
        ferry_timing_note(&call->timing, "host walk: kernels have changed more than links");
    } else if (status == FERRY_OK) {
        copy->kernel_walks++;
    }
    return status;
}

/* While no link has changed, the host's walk skips the inputs. */
static const char *judge_copy(const ferry_copy *copy) {
    const ferry_layout *layout = &copy->layout;
    if (!copy->suits_kernels) {
        return "kernels have not walked this copy before";
    }
    if (layout->buffers.count != 0) {
        return "the copy has scratch, or a matrix";
    }
    const bool has_few_outputs = 2 * layout->totals.down_bytes < layout->totals.bytes;
    return has_few_outputs && !copy->has_new_links && !ferry_prefers_kernels
               ? "most of the copy is input"
               : NULL;
}

ferry_status ferry_walk_copy_with_kernels(ferry_call *call, ferry_match *match) {
    ferry_spans blocks = {0};
    *match = FERRY_MATCH_NONE;
    if (!ferry_may_use_kernels(call, &call->copy->use)) {
        return FERRY_OK;
    }
    const char *refusal = judge_copy(call->copy);
    if (refusal != NULL) {
        ferry_timing_note(&call->timing, "host walk: %s", refusal);
        return FERRY_OK;
    }
    ferry_status status = list_blocks(call->copy, &blocks);
    status = status != FERRY_OK ? status : walk_copy(call, &blocks, match);
    FERRY_LIST_FREE(&blocks);
    return status;
}
