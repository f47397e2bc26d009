/* What FERRY_VERIFY adds to a part push. Both checks walk the device, since the host may be in the
 * middle of changing the rest. */
#include "inspect/verify.h"
#include "api/parts/part.h"
#include "fetch/device_source.h"
#include "inspect/explain.h"
#include "layout/search/pointers.h"
#include "layout/search/reverse.h"

#include <inttypes.h>

#define BREACH                                                                                     \
    "which the part has freed or resized; push the object that holds this pointer too, in one "    \
    "part"

typedef struct promise_checker {
    ferry_scope scope;
    const ferry_part *part;
    bool has_found_breach;
    ferry_spans dropped;    /* what the part's pointers led to */
    ferry_spans brought;    /* by the rest */
    ferry_pairs references; /* of the rest: their places and values, on the host */
} promise_checker;

/* 0 if the copy lacks the address, and the byte before it. */
static uint64_t host_address_of(const ferry_layout *layout, uint64_t device) {
    const ferry_translation found =
        ferry_translate_or_end((ferry_translator){layout, true, 0}, device);
    return found.layout == layout ? device + found.shift : 0;
}

static bool is_replaced(const ferry_edit *edit, ferry_span span) {
    for (ferry_cursor at = ferry_seek(edit->part, span.start);
         at.segment != NULL && ferry_start(at) < span.end; at = ferry_next(edit->part, at)) {
        if (!ferry_stays(edit->layout, at)) {
            return true;
        }
    }
    return ferry_spans_overlap(&edit->vacated, span);
}

/* An object that a push has held back may be a freed one, and the new one at its address may be
 * pushed next. So after such a push, pointers of the rest that the host no longer has are passed
 * over. */
static bool may_be_in_freed_object(const ferry_part *part, uint64_t place, uint64_t bits) {
    ferry_call *call = part->call;
    ferry_span readable = {0, 0};
    ferry_slot old;
    if (!call->copy->parts.has_held_objects || ferry_spans_have(&part->edit.vacated, place) ||
        ferry_edit_replaces(&part->edit, place) ||
        !ferry_find_pointer(part->edit.layout, place, &old) || old.target != bits) {
        return false;
    }
    return ferry_check_present(&call->mappings, place, sizeof(void *), &readable) != FERRY_OK ||
           ferry_load(ferry_bytes_at(place), sizeof(void *)) != old.value;
}

static ferry_status check_pointer(ferry_scope *scope, const ferry_finding *finding, uint64_t object,
                                  uint64_t *held) {
    promise_checker *self = (promise_checker *)scope;
    const ferry_edit *edit = &self->part->edit;
    const bool is_reference = ferry_is_reference(finding->kind);
    const uint64_t place = host_address_of(edit->layout, finding->place);
    const uint64_t start =
        host_address_of(edit->layout, is_reference ? finding->value : finding->start);
    const bool is_end =
        is_reference && ferry_find_target(edit->layout, finding->value).segment == NULL;
    /* A matrix has another size on the host, so its first byte stands for it. */
    const uint64_t size = (finding->tag & FERRY_MATRIX_ROW) != 0 ? 1 : finding->size;
    const ferry_span span = is_reference ? (ferry_span){start - is_end, start - is_end + 1}
                                         : (ferry_span){start, start + size};
    bool is_added = true;
    (void)object;
    if (!is_reference && finding->kind != FERRY_SLOT_POINTER) {
        return FERRY_OK;
    }
    if (finding->value != 0 && may_be_in_freed_object(self->part, place, finding->value)) {
        *held = finding->used;
        return FERRY_OK;
    }
    if (start == 0) {
        return FERRY_OK;
    }
    if (ferry_spans_have(&edit->vacated, place)) {
        is_added = ferry_spans_add(&self->brought, is_reference ? (ferry_span){0, 0} : span);
    } else if (ferry_edit_replaces(edit, place)) {
        const bool is_still_linked =
            ferry_overlaps(edit->part, span) || ferry_spans_have(&edit->vacated, start);
        *held = is_still_linked ? 0 : finding->used;
        is_added = ferry_spans_add(&self->dropped, is_reference ? (ferry_span){0, 0} : span);
    } else if (ferry_follows_root(self->part, span, is_reference)) {
        *held = finding->used;
    } else if (is_replaced(edit, span)) {
        self->has_found_breach = true;
        return ferry_fail(FERRY_E_POINTER, "this leads to 0x%" PRIx64 ", " BREACH, start);
    } else {
        is_added = is_reference ? FERRY_LIST_ADD(&self->references, (ferry_pair){place, span.start})
                                : ferry_spans_add(&self->brought, span);
    }
    return is_added ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

static ferry_status check_references(promise_checker *self) {
    const ferry_call *call = self->part->call;
    const ferry_call_args *args = call->args;
    if (!ferry_spans_add(&self->brought,
                         (ferry_span){args->root, args->root + args->count * args->type->size})) {
        return FERRY_E_HOST_MEMORY;
    }
    ferry_spans_unite(&self->dropped);
    ferry_spans_unite(&self->brought);
    for (size_t i = 0; i < self->references.count; i++) {
        const ferry_pair reference = self->references.items[i];
        if (ferry_spans_have(&self->dropped, reference.value) &&
            !ferry_spans_have(&self->brought, reference.value) &&
            ferry_find(&call->layout, reference.value).segment == NULL) {
            return ferry_fail(FERRY_E_POINTER,
                              "%s: the reference at 0x%" PRIx64 " leads to 0x%" PRIx64 ", " BREACH,
                              call->params.type->name, reference.key, reference.value);
        }
    }
    return FERRY_OK;
}

/* The parameters' root is a host address. What this reads does not count as moved. */
static ferry_status walk_device_of(ferry_call *call, ferry_walk_params params, bool verifies) {
    ferry_copy *copy = call->copy;
    const uint64_t moved = copy->use.moved;
    ferry_device_source device;
    FERRY_TRY(ferry_copy_reverse(copy));
    ferry_device_source_init(&device, &copy->use, &call->mappings, copy->layout.base);
    params.source = &device.source;
    params.root = ferry_address_of(ferry_device_address(copy, ferry_bytes_at(params.root)));
    const ferry_status status =
        verifies ? ferry_verify_structure(&params) : ferry_trace(&params, NULL);
    device.source.forget(&device.source);
    copy->use.moved = moved;
    return status;
}

ferry_status ferry_walk_copy(ferry_call *call, ferry_scope *scope) {
    ferry_walk_params params = call->params;
    params.type = call->args->type;
    params.root = call->args->root;
    params.count = call->args->count;
    params.scope = scope;
    return walk_device_of(call, params, false);
}

/* Until each new object has been pushed, the device's structure may be wrong in other ways. */
ferry_status ferry_check_part_promise(const ferry_part *part) {
    promise_checker self = {.scope.hold = check_pointer, .part = part};
    ferry_message earlier;
    ferry_message_save(&earlier);
    ferry_status status = ferry_walk_copy(part->call, &self.scope);
    if (status == FERRY_OK) {
        status = check_references(&self);
    } else if (ferry_is_about_data(status) && !self.has_found_breach) {
        ferry_message_restore(&earlier);
        status = FERRY_OK;
    }
    FERRY_LIST_FREE(&self.dropped);
    FERRY_LIST_FREE(&self.brought);
    FERRY_LIST_FREE(&self.references);
    return status;
}

ferry_status ferry_verify_part(const ferry_part *part) {
    ferry_walk_params params = part->call->params;
    params.scope = NULL;
    params.enters_only_root = part->flags != 0;
    return walk_device_of(part->call, params, true);
}
