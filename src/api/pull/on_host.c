/* The usual end of a pull. Every pointer is a host address by now, so the descriptions can run on
 * the host's structure itself, within the bounds of the copy's layout.
 *
 * 1. If no pointer has changed, walk without the inputs. If all is as it was, that is the end.
 * 2. Walk everything. If sending the layout would give the device's bytes, it becomes the copy's.
 * 3. At any doubt, give up with a status that is about the data. The pull then walks the device. */
#include "api/anywhere/anywhere.h"
#include "api/pull/late_reads.h"
#include "api/pull/steps.h"
#include "layout/place/keep.h"
#include "layout/place/matrix.h"
#include "layout/pull/agree.h"
#include "layout/pull/room.h"

static ferry_status walk_host(ferry_call *call, ferry_bounds *bounds, bool skips_inputs) {
    const ferry_walk_params usual = call->params;
    call->params.bounds = bounds;
    call->params.skips_inputs = skips_inputs;
    call->params.is_device_address = NULL;
    const ferry_status status = ferry_call_walk(call);
    call->params = usual;
    FERRY_TRY(status);
    return ferry_call_build(call, &call->result.logs,
                            (ferry_build_params){.old = &call->copy->layout,
                                                 .is_pull = true,
                                                 .is_partial = call->result.has_skipped});
}

static bool has_old_matrices(const ferry_layout *layout, const ferry_layout *old) {
    for (size_t i = 0; i < layout->buffers.count; i++) {
        const ferry_buffer *buffer = &layout->buffers.items[i];
        if (ferry_is_matrix(buffer) && !ferry_buffer_is_duplicate(&layout->buffers, i) &&
            ferry_find_matrix(old, buffer) == 0) {
            return false;
        }
    }
    return true;
}

/* For a layout from a whole walk. */
static ferry_status take_over(ferry_late_reader *reader) {
    ferry_call *call = reader->call;
    ferry_copy *copy = call->copy;
    ferry_layout *layout = &call->layout;
    bool is_complete = false;
    if (layout->changes == 0 && !copy->has_new_links) {
        return has_old_matrices(layout, &copy->layout) ? FERRY_OK : ferry_leave_bounds();
    }
    ferry_timing_step(&call->timing, "compare");
    FERRY_TRY(ferry_keep_old_places(call, &call->result.logs, &is_complete));
    if (!is_complete || !has_old_matrices(layout, &copy->layout) ||
        !ferry_is_within_old(layout, &copy->layout, FERRY_DOWN,
                             (ferry_extra_bytes){ferry_read_late, reader}, call->threads)) {
        return ferry_leave_bounds();
    }
    (void)ferry_keep_buffers(layout, &copy->layout);
    ferry_relocate(layout, FERRY_POINTERS_BLOCK, FERRY_RELOCATE_CHANGED, call->threads);
    FERRY_TRY(ferry_resolve_slots(layout, &(ferry_resolution){.elsewhere.layout = layout->base},
                                  call->threads));
    ferry_keep_device_values(layout, &copy->layout, call->threads);
    if (!ferry_pointers_agree(layout, &copy->layout, call->threads)) {
        return ferry_leave_bounds();
    }
    ferry_reassign_scratch(layout);
    ferry_copy_commit(copy, layout);
    copy->has_output_below_input = call->result.has_output_below_input;
    return FERRY_OK;
}

static ferry_status follow(ferry_late_reader *reader) {
    ferry_call *call = reader->call;
    const ferry_copy *copy = call->copy;
    ferry_match match = FERRY_MATCH_NONE;
    FERRY_TRY(ferry_walk_copy_with_kernels(call, &match));
    if (match == FERRY_MATCH_LOGGED) {
        FERRY_TRY(ferry_call_build(call, &call->result.logs,
                                   (ferry_build_params){.old = &copy->layout, .is_pull = true}));
        return take_over(reader);
    }
    if (match == FERRY_MATCH_SAME) {
        call->copy->has_output_below_input = call->result.has_output_below_input;
        return FERRY_OK;
    }
    const ferry_status status =
        walk_host(call, &reader->bounds, !copy->has_new_links && !copy->has_output_below_input);
    if (!call->result.has_skipped) {
        return status != FERRY_OK ? status : take_over(reader);
    }
    if (status == FERRY_OK && ferry_outputs_agree(&call->layout, &copy->layout, call->threads) &&
        has_old_matrices(&call->layout, &copy->layout)) {
        return FERRY_OK;
    }
    FERRY_TRY(ferry_is_about_data(status) ? FERRY_OK : status);
    FERRY_TRY(walk_host(call, &reader->bounds, false));
    return take_over(reader);
}

ferry_status ferry_follow_on_host(ferry_call *call, const ferry_move_plan *plan, bool *is_done) {
    ferry_late_reader reader;
    ferry_message earlier;
    FERRY_TRY(ferry_copy_reverse(call->copy));
    ferry_message_save(&earlier);
    ferry_late_reader_begin(&reader, call, plan);
    const ferry_status status = follow(&reader);
    ferry_late_reader_end(&reader, status == FERRY_OK);
    ferry_logs_free(&call->result.logs);
    ferry_call_drop_layout(call);
    *is_done = status == FERRY_OK;
    if (ferry_is_about_data(status)) {
        ferry_message_restore(&earlier);
        return FERRY_OK;
    }
    return status;
}

ferry_status ferry_check_same_shape_pull(ferry_call *call) {
    ferry_bounds bounds = {&call->copy->layout, true, NULL};
    const ferry_status status = walk_host(call, &bounds, !call->copy->has_output_below_input);
    if (!ferry_is_about_data(status)) {
        return status;
    }
    return ferry_fail(
        FERRY_E_ARGUMENT,
        "%s: FERRY_SAME_SHAPE was promised, but kernels have changed a length or a tag",
        call->args->type->name);
}
