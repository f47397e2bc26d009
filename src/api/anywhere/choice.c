/* Chooses between the two walks of a host structure, by a sample and a model of their times. */
#include "api/anywhere/anywhere.h"

#include "base/containers/spans.h"

bool ferry_prefers_kernels;

/* In nanoseconds on one core, from an H200 in a Xeon host. Only their ratios matter. */
#define HOST_WALK_EACH 14.0   /* for a statement or an extent */
#define HOST_UPLOAD_EACH 24.0 /* the same with building, placing and relocating */
#define HOST_BYTE 0.15
#define HOST_BYTE_AT_LEAST 0.022 /* however many cores there are */
#define PAGE_BYTE 0.2
#define PAGE_BYTE_AT_LEAST 0.034 /* with the tables that kernels fill for it */
#define KERNELS_AT_LEAST 1.2e6
#define KERNELS_EACH 0.3
#define FETCH_EACH 0.7
#define COPY_TO_LOGS_EACH 1.2
#define SHARE_OF_A_HELPER 0.55

/* Between targets that are further apart, the structure is taken to have nothing. */
#define WIDEST_GAP (32 * FERRY_MIB)

enum { FEWEST_ENTRIES = 1 << 16 };

typedef struct chooser {
    ferry_call *call;
    bool is_upload;
    ferry_estimate estimate;
    ferry_spans spans; /* where the structure seems to lie */
    uint64_t span_bytes;
} chooser;

static double larger(double first, double second) {
    return first > second ? first : second;
}

static double cores(const chooser *self) {
    return 1 + SHARE_OF_A_HELPER * (self->call->threads - 1);
}

/* What kernels save on each statement or extent. */
static double saving_each(const chooser *self) {
    const double host = self->is_upload ? HOST_UPLOAD_EACH : HOST_WALK_EACH - COPY_TO_LOGS_EACH;
    return (host - FETCH_EACH) / cores(self) - KERNELS_EACH;
}

static double page_byte_time(const chooser *self) {
    return larger(PAGE_BYTE / cores(self), PAGE_BYTE_AT_LEAST);
}

/* How many bytes of pages may be sent before the host would have been as quick. */
static double affordable_bytes(const chooser *self) {
    const ferry_estimate *estimate = &self->estimate;
    const double byte_time =
        self->is_upload ? larger(HOST_BYTE / cores(self), HOST_BYTE_AT_LEAST) : 0;
    const double saving = (estimate->statements + estimate->extents) * saving_each(self) +
                          estimate->bytes * byte_time - KERNELS_AT_LEAST;
    return saving / page_byte_time(self);
}

/* The structure goes on beyond the sample's first and last target, by about the usual distance. */
static ferry_status close_span(chooser *self, ferry_span span, size_t targets, ferry_span mapping) {
    const uint64_t reach =
        ferry_min((span.end - span.start) / 64, 4 * (span.end - span.start) / targets);
    span.start -= ferry_min(reach, span.start - mapping.start);
    span.end += ferry_min(reach, mapping.end - ferry_min(mapping.end, span.end));
    self->span_bytes += ferry_align_up(span.end, FERRY_ZONE_SIZE) - ferry_zone_start(span.start);
    return FERRY_LIST_ADD(&self->spans, span) ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

static ferry_status find_spans(chooser *self) {
    ferry_pairs *targets = &self->estimate.targets;
    ferry_pairs scratch = {0};
    const bool is_sorted = ferry_sort_pairs(targets, 4, &scratch);
    FERRY_LIST_FREE(&scratch);
    FERRY_TRY(is_sorted ? FERRY_OK : FERRY_E_HOST_MEMORY);
    for (size_t first = 0, end = 0; first < targets->count; first = end) {
        ferry_span span = {targets->items[first].key, targets->items[first].value};
        ferry_span mapping;
        FERRY_TRY(ferry_host_mappings_find_whole(&self->call->mappings, FERRY_READABLE, span.start,
                                                 span.end - span.start, &mapping));
        for (end = first + 1; end < targets->count && targets->items[end].value <= mapping.end &&
                              targets->items[end].key <= span.end + WIDEST_GAP;
             end++) {
            span.end = ferry_max(span.end, targets->items[end].value);
        }
        FERRY_TRY(close_span(self, span, end - first, mapping));
    }
    return FERRY_OK;
}

/* A structure that seems larger than its pages has shared objects. */
static void fit_estimate(chooser *self) {
    ferry_estimate *estimate = &self->estimate;
    const double share = (double)self->span_bytes / larger(estimate->bytes, 1);
    if (share < 1) {
        estimate->statements *= share;
        estimate->extents *= share;
        estimate->tasks *= share;
        estimate->bytes *= share;
    }
}

static const char *judge_sample(const chooser *self, double doubt) {
    const ferry_estimate *estimate = &self->estimate;
    const double saving = (estimate->statements + estimate->extents) * saving_each(self);
    if (estimate->targets.count == 0 && estimate->bytes == 0 && !estimate->needs_host) {
        return "the structure is small";
    }
    if (ferry_prefers_kernels && estimate->bytes != 0) {
        return NULL;
    }
    if (estimate->needs_host) {
        return "a sample met a fault, a plain FERRY_DESCRIBE, or a statement that needs the host";
    }
    if (estimate->has_chain) {
        return "the structure has a long chain";
    }
    return saving * doubt < KERNELS_AT_LEAST ? "the structure is small" : NULL;
}

static ferry_status choose(chooser *self, const char **refusal) {
    enum { DOUBT_OF_A_ROUGH_SAMPLE = 2 };
    FERRY_TRY(ferry_take_sample(&self->call->params, true, &self->estimate));
    *refusal = judge_sample(self, DOUBT_OF_A_ROUGH_SAMPLE);
    if (*refusal != NULL) {
        return FERRY_OK;
    }
    FERRY_TRY(ferry_take_sample(&self->call->params, false, &self->estimate));
    FERRY_TRY(find_spans(self));
    fit_estimate(self);
    *refusal = judge_sample(self, 1);
    if (*refusal == NULL && !ferry_prefers_kernels &&
        (double)self->span_bytes > affordable_bytes(self)) {
        *refusal = self->estimate.bytes < (double)self->span_bytes / 2
                       ? "the heap is sparse"
                       : "the structure has few pointers for its size";
    }
    return FERRY_OK;
}

static ferry_status walk_host(const chooser *self, ferry_block **blocks,
                              ferry_kernel_result *result) {
    ferry_call *call = self->call;
    const ferry_estimate *estimate = &self->estimate;
    const double most_bytes = larger(affordable_bytes(self), 1.5 * (double)self->span_bytes);
    const ferry_kernel_params params = {
        .walk = &call->params,
        .root = call->params.root,
        .side = FERRY_SIDE_HOST_,
        .use = &call->copy->use,
        .entries = FEWEST_ENTRIES + (uint64_t)(1.5 * larger(estimate->extents, estimate->tasks)),
        .types = estimate->types,
        .type_count = estimate->type_count,
        .spans = self->spans.items,
        .span_count = self->spans.count,
        .most_bytes = ferry_prefers_kernels ? FERRY_ADDRESS_END : (uint64_t)most_bytes,
        .most_bytes_each = (uint64_t)larger(saving_each(self) / page_byte_time(self), 0),
        .blocks = blocks,
        .copy = call->copy,
        .timing = &call->timing};
    FERRY_TRY(ferry_call_wait(call));
    return ferry_call_kernel_walk(call, &params, result);
}

ferry_status ferry_walk_host_with_kernels(ferry_call *call, ferry_block **blocks,
                                          ferry_kernel_result *result) {
    chooser self = {.call = call, .is_upload = blocks != NULL};
    *result = (ferry_kernel_result){0};
    ferry_timing_step(&call->timing, "sample");
    ferry_status status = choose(&self, &result->refusal);
    if (status == FERRY_OK && result->refusal == NULL) {
        status = walk_host(&self, blocks, result);
    } else if (status == FERRY_OK) {
        ferry_timing_note(&call->timing, "host walk: %s", result->refusal);
    }
    FERRY_LIST_FREE(&self.estimate.targets);
    FERRY_LIST_FREE(&self.spans);
    return status;
}

bool ferry_may_use_kernels(ferry_call *call, const ferry_device_use *use) {
    const ferry_call_args *args = call->args;
    if (ferry_anywhere_of_(args->type) == NULL || args->guard != NULL) {
        return false;
    }
    if (!ferry_has_marking_kernel(args->type, use->device)) {
        ferry_timing_note(&call->timing, "host walk: the type's kernel is for another device, or "
                                         "for another release of ferry");
        return false;
    }
    if (args->options.base != NULL) {
        ferry_timing_note(&call->timing, "host walk: there is a base");
        return false;
    }
    return true;
}

ferry_status ferry_call_kernel_walk(ferry_call *call, const ferry_kernel_params *params,
                                    ferry_kernel_result *result) {
    FERRY_TRY(ferry_run_kernel_walk(params, result));
    if (result->refusal != NULL) {
        ferry_timing_note(&call->timing, "host walk: %s", result->refusal);
    } else {
        ferry_timing_note(&call->timing, "kernel walk: %u passes over %zu KiB", result->passes,
                          result->zones * (FERRY_ZONE_SIZE / FERRY_KIB));
    }
    return FERRY_OK;
}
