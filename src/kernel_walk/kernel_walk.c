/* Runs passes of the marking kernel until no task is left, and tries again where that helps. */
#include "kernel_walk/walker.h"

#include "base/timing.h"

enum {
    MARKING_THREADS = 1 << 17,
    PASSES_AT_ONCE = 8,
    /* A pass takes about as long as the host needs for so many pointers. */
    FREE_PASSES = 96,
    COUNTS_FOR_A_PASS = 1024,
    /* In the heap nothing is quicker, so there a thread follows a chain. */
    CALLS_IN_A_PASS = 255,
    MOST_TRIES = 5,
    GREATEST_CAPACITY = 1 << 30
};

static const char *const refusals[] = {
    [FERRY_REFUSE_STATEMENT_] = "a statement runs only on the host",
    [FERRY_REFUSE_PLAIN_TYPE_] = "a type has a plain FERRY_DESCRIBE",
    [FERRY_REFUSE_FAULT_] = "a pointer, a length or a statement looks wrong",
    [FERRY_REFUSE_ALIGNMENT_] = "something is misaligned, or over-aligned",
    [FERRY_REFUSE_REPEAT_] = "a pointer is declared twice",
    [FERRY_REFUSE_LONG_RUN_] = "a loop, a string or a nest of members is too long for one thread",
    [FERRY_REFUSE_ARITHMETIC_] = "a description might take another course on changed pointers",
    [FERRY_REFUSE_OVERLAPS_] = "too many types or extents meet",
    [FERRY_REFUSE_FULL_] = "the structure is far larger than it seemed"};

ferry_status ferry_check_refusal(ferry_kernel_walker *self, uint32_t refusal) {
    if (refusal == FERRY_REFUSE_FULL_ && self->capacity < GREATEST_CAPACITY) {
        self->capacity = ferry_min(8 * self->capacity, GREATEST_CAPACITY);
        self->should_retry = true;
    }
    return refusal == FERRY_NO_REFUSAL_ ? FERRY_OK : ferry_leave_to_host(self, refusals[refusal]);
}

void ferry_walker_step(const ferry_kernel_walker *self, const char *name) {
    if (self->params->timing != NULL) {
        ferry_timing_step(self->params->timing, name);
    }
}

ferry_status ferry_walker_move(const ferry_kernel_walker *self, ferry_move_kind kind, uint64_t to,
                               uint64_t from, uint64_t size) {
    ferry_scatter scatter = ferry_walker_scatter(self, kind);
    ferry_scatter_add(&scatter, (ferry_move){to, from, size, 0});
    return ferry_scatter_end(&scatter);
}

ferry_status ferry_walker_allocate(ferry_kernel_walker *self, uint64_t size, uint64_t *address) {
    FERRY_TRY(ferry_block_allocate(self->use, size, FERRY_BLOCK_ALIGNMENT, NULL, &self->blocks));
    *address = self->blocks->span.start;
    return ferry_use_wait(self->use);
}

static ferry_status create_workspace(ferry_kernel_walker *self) {
    const ferry_kernel_params *params = self->params;
    const uint64_t log = ferry_align_up(sizeof(ferry_workspace), FERRY_BLOCK_ALIGNMENT);
    const uint64_t queues = log + self->capacity * sizeof(ferry_entry_);
    uint64_t start = 0;
    FERRY_TRY(
        ferry_walker_allocate(self, queues + 2 * self->capacity * sizeof(ferry_task_), &start));
    ferry_task_ *tasks = (ferry_task_ *)(uintptr_t)(start + queues);
    self->workspace = (ferry_workspace *)(uintptr_t)start;
    self->marking = (ferry_marking_){
        .tracts = self->workspace->tracts,
        .progress = &self->workspace->progress,
        .queues = {tasks, tasks + self->capacity},
        .log = (ferry_entry_ *)(uintptr_t)(start + log),
        .table_size =
            self->compacts ? sizeof(ferry_zone_tables) : offsetof(ferry_zone_tables, slots),
        .root = params->root,
        .root_count = params->walk->count,
        .root_is_input = params->walk->is_input && params->side != FERRY_SIDE_HEAP_,
        .capacity = (uint32_t)self->capacity,
        .side = params->side,
        .chain = params->side == FERRY_SIDE_HEAP_ ? CALLS_IN_A_PASS : 0};
    return ferry_walker_move(self, FERRY_MOVE_ZERO, start, 0, offsetof(ferry_workspace, tracts));
}

/* Each pass finds its own number of tasks, so several are queued before the host looks. */
static ferry_status run_passes(ferry_kernel_walker *self) {
    const ferry_open_device *device = self->use->device;
    const ferry_kernel kernel = {.launch = ferry_anywhere_of_(self->params->walk->type)->launch};
    for (int i = 0; i < PASSES_AT_ONCE; i++) {
        FERRY_TRY(device->backend->launch(device->handle, self->stage, &kernel, &self->marking,
                                          MARKING_THREADS));
        self->marking.pass++;
        self->marking.wakes = 0;
    }
    self->result->passes += PASSES_AT_ONCE;
    FERRY_TRY(ferry_walker_move(self, FERRY_MOVE_DOWN, ferry_address_of(&self->progress),
                                ferry_address_of(self->marking.progress),
                                offsetof(ferry_progress_, types)));
    self->counted = 0;
    for (size_t i = 0; i < FERRY_COUNTERS_; i++) {
        self->counted += self->progress.counted[i];
    }
    return ferry_check_refusal(self, self->progress.refusal);
}

static ferry_status mark(ferry_kernel_walker *self) {
    uint64_t free_passes = FREE_PASSES;
    do {
        bool had_misses = false;
        if (self->marking.chain == 0 &&
            self->marking.pass > free_passes + self->counted / COUNTS_FOR_A_PASS) {
            return ferry_leave_to_host(self, "the structure has a long chain");
        }
        FERRY_TRY(run_passes(self));
        /* A statement counts once here, and at most three times on the host. */
        if (self->counted > self->params->walk->max_objects / 3) {
            return ferry_leave_to_host(self, "the structure is near the context's max_objects");
        }
        FERRY_TRY(ferry_serve_misses(self, &had_misses));
        self->marking.wakes = had_misses;
        free_passes += had_misses ? PASSES_AT_ONCE : 0;
    } while (self->progress.queued[self->marking.pass % 3][0] != 0);
    return FERRY_OK;
}

static ferry_status walk_once(ferry_kernel_walker *self) {
    FERRY_TRY(create_workspace(self));
    FERRY_TRY(ferry_create_first_tracts(self));
    ferry_walker_step(self, "pages");
    FERRY_TRY(ferry_load_first_zones(self));
    ferry_walker_step(self, "mark");
    FERRY_TRY(mark(self));
    return ferry_collect_log(self);
}

/* The first failure's message stands. */
static ferry_status clean_up(ferry_kernel_walker *self, ferry_status status) {
    const ferry_open_device *device = self->use->device;
    ferry_message cause;
    ferry_message_save(&cause);
    ferry_status cleaned = device->backend->finish(device->handle, self->stage);
    cleaned = cleaned != FERRY_OK ? cleaned : ferry_erase_zones(self);
    self->result->zones += self->zone_count;
    ferry_release_tracts(self);
    while (self->blocks != NULL) {
        ferry_block_release(self->use, &self->blocks);
    }
    if (cleaned != FERRY_OK && (status == FERRY_OK || status == FERRY_E_UNSUPPORTED)) {
        self->should_retry = false;
        return cleaned;
    }
    ferry_message_restore(&cause);
    return status;
}

static ferry_status walk(ferry_kernel_walker *self) {
    const ferry_kernel_params *params = self->params;
    ferry_status status = FERRY_OK;
    if (!FERRY_LIST_APPEND(&self->first_spans, params->spans, params->span_count)) {
        return FERRY_E_HOST_MEMORY;
    }
    FERRY_TRY(ferry_device_take_stage(self->use->device, false, &self->stage));
    FERRY_TRY(ferry_load_step_kernel(self));
    self->should_retry = true;
    for (int i = 0; i < MOST_TRIES && self->should_retry; i++) {
        self->should_retry = false;
        self->result->refusal = NULL;
        status = clean_up(self, walk_once(self));
    }
    return status;
}

static uint64_t first_margin(const ferry_kernel_params *params) {
    uint64_t total = 0;
    for (size_t i = 0; i < params->span_count; i++) {
        total += params->spans[i].end - params->spans[i].start;
    }
    return params->margin != 0 ? params->margin : ferry_max(total, 16 * FERRY_MIB);
}

bool ferry_has_marking_kernel(const ferry_type *type, const ferry_open_device *device) {
    const ferry_anywhere_ *anywhere = ferry_anywhere_of_(type);
    return anywhere != NULL && anywhere->version == FERRY_MARKING_VERSION_ &&
           (anywhere->simulated != NULL || device->backend != &ferry_sim_backend);
}

ferry_status ferry_run_kernel_walk(const ferry_kernel_params *params, ferry_kernel_result *result) {
    const ferry_block *first_block = params->blocks == NULL ? NULL : *params->blocks;
    ferry_message earlier;
    *result = (ferry_kernel_result){0};
    ferry_kernel_walker *self = ferry_allocate_zeroed(sizeof *self);
    if (self == NULL) {
        return FERRY_E_HOST_MEMORY;
    }
    self->params = params;
    self->result = result;
    self->use = params->use;
    self->compacts = params->blocks != NULL || params->side == FERRY_SIDE_HEAP_;
    self->capacity = ferry_min(params->entries, GREATEST_CAPACITY);
    self->margin = first_margin(params);
    ferry_message_save(&earlier);
    const ferry_status status = walk(self);
    ferry_return_lanes(self);
    ferry_device_return_stage(self->use->device, self->stage);
    FERRY_LIST_FREE(&self->first_spans);
    FERRY_LIST_FREE(&self->wanted);
    ferry_release(self);
    if (status == FERRY_OK) {
        return FERRY_OK;
    }
    ferry_kernel_log_free(&result->log);
    while (params->blocks != NULL && *params->blocks != first_block) {
        ferry_block_release(params->use, params->blocks);
    }
    if (status == FERRY_E_DEVICE_MEMORY) {
        result->refusal = "there is too little device memory";
    } else if (status != FERRY_E_UNSUPPORTED) {
        return status;
    } else if (result->refusal == NULL) {
        result->refusal = "the device cannot run the kernels";
    }
    ferry_message_restore(&earlier);
    return FERRY_OK;
}
