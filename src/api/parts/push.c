/* A part push. As a whole one, it touches the copy only when nothing can refuse it any more. */
#include "api/parts/part.h"
#include "inspect/explain.h"
#include "layout/search/pointers.h"

#include <inttypes.h>

/* A collection takes time in proportion to the copy, so it waits for growth in proportion. */
enum { SHARE_WORTH_A_COLLECTION = 3, LEAST_COLLECTED = 64 << 10, COST_OF_A_SEGMENT = 32 };

static ferry_status walk_part(ferry_part *part, bool omits) {
    part->scope = (ferry_scope){ferry_hold_on_host, ferry_held_in_place};
    part->held.count = 0;
    part->holders.count = 0;
    part->omitted.count = 0;
    part->entered.count = 0;
    (void)ferry_spans_add(&part->entered, part->edit.root);
    ferry_status status = ferry_call_walk(part->call);
    if (status != FERRY_OK) {
        part->holders.count = 0;
        status = ferry_explain_walk(&part->call->params, status);
        return part->is_refused ? FERRY_E_ARGUMENT : status;
    }
    FERRY_TRY(omits ? ferry_choose_omitted(part) : FERRY_OK);
    part->call->omitted = &part->omitted;
    FERRY_TRY(ferry_call_lay_out(part->call, NULL));
    return ferry_may_omit(part) ? FERRY_OK : walk_part(part, false);
}

/* What looks like another array may be a freed one, which a collection mostly takes out. */
static ferry_status walk_appended(ferry_part *part) {
    const ferry_held *other = NULL;
    FERRY_TRY(walk_part(part, !part->call->args->settings.verifies));
    FERRY_TRY(ferry_call_wait(part->call));
    FERRY_TRY(ferry_find_other_array(part, false, &other));
    if (other != NULL) {
        ferry_call_drop_layout(part->call);
        FERRY_TRY(ferry_collect(part->call, part->edit.root.start));
        FERRY_TRY(walk_part(part, false));
        FERRY_TRY(ferry_find_other_array(part, true, &other));
    }
    if (other != NULL) {
        return ferry_fail(FERRY_E_ARGUMENT,
                          "%s: FERRY_APPEND, but the pointer at 0x%" PRIx64
                          " now leads to another array of the copy, at 0x%" PRIx64,
                          part->call->params.type->name, other->place, other->start);
    }
    return ferry_check_device_lengths(part);
}

/* What seems to be held at the new address of a reallocated array was freed. */
static ferry_status note_reallocations(ferry_part *part) {
    ferry_held_list *held = &part->held;
    size_t kept = 0;
    for (size_t i = 0; i < held->count; i++) {
        const ferry_held *array = &held->items[i];
        if (array->start != array->old_start &&
            !(ferry_spans_add(&part->reallocated,
                              (ferry_span){array->start, array->start + array->size}) &&
              ferry_spans_add(
                  &part->edit.vacated,
                  (ferry_span){array->old_start, array->old_start + array->old_capacity}))) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    ferry_spans_unite(&part->reallocated);
    ferry_spans_unite(&part->edit.vacated);
    for (size_t i = 0; i < held->count; i++) {
        const ferry_held array = held->items[i];
        held->items[kept] = array;
        kept +=
            array.start != array.old_start || !ferry_spans_have(&part->reallocated, array.start);
    }
    held->count = kept;
    return FERRY_OK;
}

static ferry_status resolve_part(ferry_part *part) {
    const ferry_layout *old = part->edit.layout;
    ferry_layout *layout = &part->call->layout;
    FERRY_TRY(ferry_call_resolve(
        part->call, (ferry_resolution){.elsewhere.layout = old, .old = old, .is_part = true}));
    ferry_relocate(layout, 0, FERRY_RELOCATE_ALL, part->call->threads);
    return ferry_list_pointers(layout, &part->edit.pointers);
}

static bool plan_zeroes(ferry_part *part, ferry_cursor at) {
    const ferry_spans *sent = &part->sent;
    for (size_t i = ferry_spans_seek(sent, ferry_start(at));
         i < sent->count && sent->items[i].start < ferry_end(at); i++) {
        const uint64_t start = ferry_max(sent->items[i].start, ferry_start(at));
        const uint64_t end = ferry_min(sent->items[i].end, ferry_end(at));
        if (!ferry_add_move(&part->plan.zeroes,
                            (ferry_move){start + ferry_shift(at), 0, end - start, 0})) {
            return false;
        }
    }
    return true;
}

/* In the copy's memory, a segment has that memory's owner, and the byte behind it may be in use. */
static void take_old_tags(const ferry_layout *old, ferry_cursor at) {
    const ferry_cursor last = ferry_find(old, ferry_end(at) - 1);
    const bool owns_end =
        ferry_end(last) == ferry_end(at) && ferry_has(last.segment, FERRY_OWNS_END);
    at.segment->key &= owns_end ? UINT64_MAX : ~(uint64_t)FERRY_OWNS_END;
    at.segment->key |= last.segment->key & (FERRY_ADOPTED | FERRY_OPAQUE);
}

static ferry_status plan_part(ferry_part *part) {
    const ferry_layout *layout = &part->call->layout;
    for (ferry_cursor at = ferry_first_from(layout, 0); at.segment; at = ferry_next(layout, at)) {
        if (ferry_stays(part->edit.layout, at)) {
            take_old_tags(part->edit.layout, at);
        } else if (!ferry_has(at.segment, FERRY_UP) && !plan_zeroes(part, at)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    part->plan.spans = part->sent.items;
    part->plan.span_count = part->sent.count;
    return ferry_prepare(&part->plan, &part->call->copy->use);
}

static ferry_status prepare_push(ferry_part *part) {
    ferry_call *call = part->call;
    ferry_copy *copy = call->copy;
    const bool appends = (part->flags & FERRY_APPEND) != 0;
    FERRY_TRY(appends ? walk_appended(part) : walk_part(part, false));
    ferry_timing_step(&call->timing, "place");
    FERRY_TRY(note_reallocations(part));
    FERRY_TRY(ferry_place_part(part));
    ferry_note_moved_root(part);
    FERRY_TRY(resolve_part(part));
    FERRY_TRY(ferry_list_part_spans(part));
    /* An append has waited already, but a new block is there only in stream order. */
    FERRY_TRY(appends && part->growth == 0 ? FERRY_OK : ferry_call_wait(call));
    FERRY_TRY(call->args->settings.verifies ? ferry_check_part_promise(part) : FERRY_OK);
    ferry_timing_step(&call->timing, "edit");
    FERRY_TRY(ferry_carry_held(part));
    FERRY_TRY(ferry_relink_root(part));
    part->edit.updates_reverse =
        copy->is_reversed && copy->parts.reverse_cost < copy->layout.segment_count;
    FERRY_TRY(ferry_edit_prepare(&part->edit));
    FERRY_TRY(plan_part(part));
    return ferry_note_new_roots(part);
}

/* The push has been made, so a collection that fails is only put off. */
static void collect_if_grown(ferry_part *part) {
    const ferry_copy *copy = part->call->copy;
    const uint64_t size =
        copy->layout.totals.bytes + COST_OF_A_SEGMENT * copy->layout.segment_count;
    if (part->growth == 0 ||
        copy->parts.growth < ferry_max(LEAST_COLLECTED, size / SHARE_WORTH_A_COLLECTION)) {
        return;
    }
    ferry_message earlier;
    ferry_message_save(&earlier);
    ferry_edit_free(&part->edit);
    (void)ferry_collect(part->call, part->edit.root.start);
    ferry_message_restore(&earlier);
}

ferry_status ferry_push_as_part(ferry_part *part) {
    ferry_copy *copy = part->call->copy;
    const ferry_status status = prepare_push(part);
    copy->parts.growth += part->growth;
    FERRY_TRY(status);
    copy->parts.has_pushes = true;
    FERRY_TRY(ferry_call_execute(part->call, &part->plan));
    ferry_commit_part(part);
    collect_if_grown(part);
    return part->call->args->settings.verifies ? ferry_verify_part(part) : FERRY_OK;
}
