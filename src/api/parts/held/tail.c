/* Tells whether an object on the host is longer than its type, by running its description. */
#include "api/parts/part.h"
#include "inspect/explain.h"

typedef struct tail_search {
    ferry_observer observer; /* first, so that it leads to its search */
    ferry_span object;
    bool is_found;
} tail_search;

static ferry_status look_at_statement(ferry_observer *observer, const ferry_finding *finding,
                                      const ferry_path *path) {
    tail_search *self = (tail_search *)observer;
    (void)path;
    self->is_found |= (finding->tag & FERRY_JOINED) != 0 &&
                      ferry_is_attached(finding, self->object) &&
                      finding->start + finding->size > self->object.end;
    return FERRY_OK;
}

ferry_status ferry_find_tail(const ferry_part *part, const ferry_type *type, uint64_t address,
                             bool *is_found) {
    tail_search self = {{look_at_statement, NULL}, {address, address + type->size}, false};
    ferry_walk_params params = part->call->params;
    params.type = type;
    params.root = address;
    params.count = 1;
    params.scope = NULL;
    params.enters_only_root = true;
    const ferry_status status = ferry_trace(&params, &self.observer);
    *is_found = self.is_found;
    return status;
}
