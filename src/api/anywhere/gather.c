#include "api/anywhere/gather.h"

#include "api/anywhere/anywhere.h"
#include "inspect/explain.h"
#include "kernel_walk/results/gathered.h"

/* In nanoseconds, on an H100. */
enum { COST_OF_A_READ = 1500, COST_OF_A_BATCH = 10000, COST_WORTH_A_KERNEL_WALK = 2500000 };

enum { FIRST_ENTRIES = 1 << 21, FIRST_ENTRIES_IN_TESTS = 1 << 8 };
enum { FIRST_MARGIN = 1 << 28, FIRST_MARGIN_IN_TESTS = 1 << 12 };

/* Ends the host's first walk. Nobody sees it as an error. */
#define START_AGAIN FERRY_E_UNSUPPORTED

static bool has_bytes(const ferry_gatherer *self) {
    return self->result.log.memory != NULL;
}

static bool view_gathered(const ferry_heap_reader *reader, const ferry_read_request *request,
                          ferry_view *view) {
    const ferry_kernel_log *log = &((const ferry_gatherer *)reader)->result.log;
    const uint64_t size = request->is_string
                              ? ferry_gathered_string(log, request->address, request->size)
                              : request->size;
    *view = (ferry_view){FERRY_VIEW_FETCHED, FERRY_ADOPTED | FERRY_OPAQUE,
                         ferry_gathered_bytes(log, request->address, size), size, false};
    return view->bytes != NULL;
}

static ferry_status gather(ferry_gatherer *self) {
    const ferry_walk_params *walk = &self->call->params;
    const ferry_span root = {walk->root, walk->root + walk->count * walk->type->size};
    const ferry_kernel_params params = {
        .walk = walk,
        .root = walk->root,
        .side = FERRY_SIDE_HEAP_,
        .use = self->use,
        .entries = ferry_prefers_kernels ? FIRST_ENTRIES_IN_TESTS : FIRST_ENTRIES,
        .spans = &root,
        .span_count = 1,
        .margin = ferry_prefers_kernels ? FIRST_MARGIN_IN_TESTS : FIRST_MARGIN,
        .timing = &self->call->timing};
    self->has_tried = true;
    FERRY_TRY(ferry_call_kernel_walk(self->call, &params, &self->result));
    return has_bytes(self) ? START_AGAIN : FERRY_OK;
}

static ferry_status note_wait(ferry_heap_reader *reader, bool is_batch) {
    ferry_gatherer *self = (ferry_gatherer *)reader;
    self->cost += is_batch ? COST_OF_A_BATCH : COST_OF_A_READ;
    const bool is_due = self->cost >= COST_WORTH_A_KERNEL_WALK || ferry_prefers_kernels;
    return is_due && !is_batch && !self->has_tried ? gather(self) : FERRY_OK;
}

ferry_status ferry_find_layout_on_device(ferry_call *call, ferry_device_source *source,
                                         ferry_gatherer *gatherer) {
    ferry_message earlier;
    if (!ferry_may_use_kernels(call, source->use)) {
        return ferry_call_find_layout(call, NULL);
    }
    *gatherer = (ferry_gatherer){.reader.note_wait = note_wait, .call = call, .use = source->use};
    source->heap_reader = &gatherer->reader;
    ferry_message_save(&earlier);
    ferry_timing_note(&call->timing, "host walk: little of the structure is in the kernels' heap");
    const ferry_status status = ferry_call_walk(call);
    gatherer->has_tried = true;
    if (!has_bytes(gatherer)) {
        FERRY_TRY(ferry_explain_walk(&call->params, status));
        return ferry_call_lay_out(call, NULL);
    }
    ferry_message_restore(&earlier);
    gatherer->reader.view = view_gathered;
    gatherer->reader.needs_area = gatherer->result.is_heap_exact;
    source->source.forget(&source->source);
    if (call->copy != NULL) {
        call->copy->kernel_walks++;
    }
    return ferry_call_find_layout(call, NULL);
}

void ferry_gatherer_free(ferry_gatherer *gatherer) {
    ferry_kernel_log_free(&gatherer->result.log);
}
