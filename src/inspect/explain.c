#include "inspect/explain.h"

#include "base/error.h"
#include "inspect/site.h"
#include "layout/search/cursor.h"

#include <inttypes.h>

ferry_status ferry_trace(const ferry_walk_params *params, ferry_observer *observer) {
    ferry_walk_params traced = *params;
    ferry_walk_result result;
    traced.is_traced = true;
    traced.observer = observer;
    traced.threads = 1;
    if (params->source != NULL && params->source->forget != NULL) {
        params->source->forget(params->source);
    }
    const ferry_status status = ferry_run_walk(&traced, &result);
    ferry_logs_free(&result.logs);
    return status;
}

/* The message without a path stands if the second walk finds nothing, or fails for another cause.
 */
static ferry_status trace_again(const ferry_walk_params *params, ferry_observer *observer,
                                ferry_status status) {
    ferry_message plain;
    ferry_message_save(&plain);
    const ferry_status traced = ferry_trace(params, observer);
    if (ferry_is_about_data(traced)) {
        return traced;
    }
    ferry_message_restore(&plain);
    return status;
}

ferry_status ferry_explain_walk(const ferry_walk_params *params, ferry_status status) {
    return ferry_is_about_data(status) ? trace_again(params, NULL, status) : status;
}

typedef struct fault_locator {
    ferry_observer observer;
    const ferry_layout *layout;
    ferry_fault_kind kind;
    uint64_t address;
    uint64_t end; /* of the piece at that address */
    unsigned statements_there;
} fault_locator;

static const char *const causes[] = {
    [FERRY_FAULT_OUTSIDE] = FERRY_OUTSIDE_MESSAGE,
    [FERRY_FAULT_DETACHED] = FERRY_OUTSIDE_MESSAGE,
    [FERRY_FAULT_MATRIX] = "another statement brings memory that overlaps this pitched matrix",
    [FERRY_FAULT_INTO_MATRIX] = "this points into a pitched matrix, whose rows move apart",
    [FERRY_FAULT_SHARED_PITCH] =
        "ferry allocates this matrix without padding, so it needs a pitch member of its own",
    [FERRY_FAULT_CONFLICT] = "this statement contradicts another about the same member",
    [FERRY_FAULT_DANGLING] =
        "no statement brings what this refers to; bring it, or add FERRY_OR_NULL",
    [FERRY_FAULT_ALIGNED_ALONE] = "FERRY_ALIGNED names a pointer that no other statement declares",
    [FERRY_FAULT_MISALIGNED] = "this lacks the alignment that FERRY_ALIGNED gives it",
    [FERRY_FAULT_NO_BASE] = "no statement declares the base of this FERRY_RELATIVE as a pointer"};

static bool lies_outside(const ferry_layout *layout, const ferry_finding *finding) {
    return finding->width != 0 &&
           !ferry_covers(layout, (ferry_span){finding->place, finding->place + finding->width});
}

static bool is_at_fault(fault_locator *self, const ferry_finding *finding) {
    const bool is_there = self->address - finding->place < finding->width;
    switch (self->kind) {
    case FERRY_FAULT_OUTSIDE:
        return lies_outside(self->layout, finding);
    case FERRY_FAULT_DETACHED:
        return ferry_is_embedded(finding->site) &&
               (is_there || lies_outside(self->layout, finding));
    case FERRY_FAULT_MATRIX:
        return (finding->tag & FERRY_MATRIX_ROW) != 0 &&
               finding->start + finding->size > self->address && finding->start < self->end;
    case FERRY_FAULT_CONFLICT:
        return is_there && !ferry_is_embedded(finding->site) && ++self->statements_there == 2;
    case FERRY_FAULT_SHARED_PITCH:
        return is_there && finding->site->statement == FERRY_STATEMENT_PITCHED;
    case FERRY_FAULT_MISALIGNED:
        return is_there && !ferry_is_embedded(finding->site);
    case FERRY_FAULT_NO_BASE:
        return is_there && finding->kind == FERRY_SLOT_RELATIVE;
    default:
        return is_there && ferry_is_reference(finding->kind);
    }
}

static ferry_status examine(ferry_observer *observer, const ferry_finding *finding,
                            const ferry_path *path) {
    fault_locator *self = (fault_locator *)observer;
    (void)path;
    if (finding->site == NULL || !is_at_fault(self, finding)) {
        return FERRY_OK;
    }
    if (ferry_layout_status(self->layout) == FERRY_E_POINTER) {
        return ferry_fail(FERRY_E_POINTER, "0x%" PRIx64 ": %s", finding->value, causes[self->kind]);
    }
    return ferry_fail(FERRY_E_DESCRIPTION, "%s", causes[self->kind]);
}

ferry_status ferry_explain_fault(const ferry_walk_params *params, const ferry_layout *layout,
                                 ferry_status status) {
    fault_locator self = {.observer = {examine, NULL}, .layout = layout};
    self.kind = ferry_layout_fault(layout, &self.address);
    if (self.kind == FERRY_NO_FAULT) {
        return status;
    }
    const ferry_cursor at = ferry_find(layout, self.address);
    if (at.segment != NULL) {
        self.end = ferry_piece_at(layout, at).span.end;
    }
    ferry_set_error("%s: %s", params->type->name, causes[self.kind]);
    return trace_again(params, &self.observer, ferry_layout_status(layout));
}
