#include "inspect/explain.h"

#include "base/error.h"
#include "inspect/site.h"

#include <inttypes.h>

ferry_status ferry_trace(const ferry_route *route, ferry_observer *observer) {
    ferry_route traced = *route;
    ferry_survey survey;
    traced.is_traced = true;
    traced.observer = observer;
    traced.threads = 1;
    if (route->source != NULL && route->source->forget != NULL) {
        route->source->forget(route->source);
    }
    const ferry_status status = ferry_walk_route(&traced, &survey);
    ferry_logs_free(&survey.logs);
    return status;
}

/* The message without a path stands if the second walk finds nothing, or fails for another cause.
 */
static ferry_status retrace(const ferry_route *route, ferry_observer *observer,
                            ferry_status status) {
    ferry_message plain;
    ferry_message_save(&plain);
    const ferry_status traced = ferry_trace(route, observer);
    if (ferry_is_about_data(traced)) {
        return traced;
    }
    ferry_message_restore(&plain);
    return status;
}

ferry_status ferry_explain_walk(const ferry_route *route, ferry_status status) {
    return ferry_is_about_data(status) ? retrace(route, NULL, status) : status;
}

typedef struct detective {
    ferry_observer observer;
    const ferry_shape *shape;
    ferry_fault_kind kind;
    uint64_t address;
    uint64_t end; /* of the piece at that address */
    unsigned suspects;
} detective;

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
    [FERRY_FAULT_NO_BASE] = "no statement declares the base of this FERRY_RELATIVE as a pointer"};

static bool lies_outside(const ferry_shape *shape, const ferry_finding *finding) {
    for (uint64_t at = finding->place; at < finding->place + finding->width;) {
        const ferry_record *segment = ferry_map_cover(&shape->segments, at);
        if (segment == NULL) {
            return true;
        }
        at = ferry_end(segment);
    }
    return false;
}

static bool is_guilty(detective *self, const ferry_finding *finding) {
    const bool is_there = self->address - finding->place < finding->width;
    switch (self->kind) {
    case FERRY_FAULT_OUTSIDE:
        return lies_outside(self->shape, finding);
    case FERRY_FAULT_DETACHED:
        return ferry_is_embedded(finding->site) && (is_there || lies_outside(self->shape, finding));
    case FERRY_FAULT_MATRIX:
        return (finding->tag & FERRY_MATRIX_ROW) != 0 &&
               finding->start + finding->size > self->address && finding->start < self->end;
    case FERRY_FAULT_CONFLICT:
        return is_there && !ferry_is_embedded(finding->site) && ++self->suspects == 2;
    case FERRY_FAULT_SHARED_PITCH:
        return is_there && finding->site->statement == FERRY_STATEMENT_PITCHED;
    case FERRY_FAULT_NO_BASE:
        return is_there && finding->kind == FERRY_SLOT_RELATIVE;
    default:
        return is_there &&
               (finding->kind == FERRY_SLOT_REFERENCE || finding->kind == FERRY_SLOT_OPTIONAL);
    }
}

static ferry_status question(ferry_observer *observer, const ferry_finding *finding,
                             const ferry_trail *trail) {
    detective *self = (detective *)observer;
    (void)trail;
    if (finding->site == NULL || !is_guilty(self, finding)) {
        return FERRY_OK;
    }
    if (self->kind == FERRY_FAULT_DANGLING) {
        return ferry_fail(FERRY_E_POINTER, "0x%" PRIx64 ": %s", finding->value, causes[self->kind]);
    }
    return ferry_fail(FERRY_E_DESCRIPTION, "%s", causes[self->kind]);
}

ferry_status ferry_explain_fault(const ferry_route *route, const ferry_shape *shape,
                                 ferry_status status) {
    detective self = {.observer = {question, NULL}, .shape = shape};
    self.kind = ferry_shape_fault(shape, &self.address);
    if (self.kind == FERRY_NO_FAULT) {
        return status;
    }
    const ferry_map *segments = &shape->segments;
    const ferry_record *head = ferry_map_cover(segments, self.address);
    if (head != NULL) {
        self.end = ferry_end(
            &segments->records[ferry_piece_end(segments, (size_t)(head - segments->records)) - 1]);
    }
    ferry_set_error("%s: %s", route->type->name, causes[self.kind]);
    return retrace(route, &self.observer, ferry_shape_status(shape));
}
