#include "transfer/batch.h"

static void flush(ferry_batch *batch) {
    ferry_port *port = batch->link->port;
    ferry_stage *stage = batch->stage;
    if (batch->count == 0 || batch->status != FERRY_OK) {
        return;
    }
    stage->is_impatient = batch->link->stream != NULL;
    batch->status = ferry_port_start(port, stage, batch->kind, batch->count);
    if (batch->status == FERRY_OK) {
        batch->status = port->backend->finish(port->device, stage);
    }
    for (size_t i = 0; i < batch->destinations.count && batch->status == FERRY_OK; i++) {
        memcpy(batch->destinations.items[i], ferry_bytes_at(stage->moves[i].to),
               stage->moves[i].size);
    }
    batch->destinations.count = 0;
    batch->count = 0;
    batch->used = 0;
}

/* Stages as much of the move as fits, and gives how much that was. */
static uint64_t stage_part(ferry_batch *batch, ferry_move move) {
    ferry_stage *stage = batch->stage;
    const bool is_up = batch->kind == FERRY_MOVE_UP;
    const size_t offset = ferry_align_like(batch->used, is_up ? move.to : move.from, 16);
    const uint64_t least = move.flags & FERRY_MOVE_STRING ? move.size : 1;
    if (offset + least > stage->size) {
        flush(batch);
        return 0;
    }
    move.size = ferry_min(move.size, stage->size - offset);
    if (is_up) {
        memcpy(stage->bytes + offset, ferry_bytes_at(move.from), move.size);
    } else if (!FERRY_LIST_ADD(&batch->destinations, ferry_bytes_at(move.to))) {
        batch->status = FERRY_E_HOST_MEMORY;
        return 0;
    }
    *(is_up ? &move.from : &move.to) = ferry_address_of(stage->bytes + offset);
    stage->moves[batch->count++] = move;
    batch->used = offset + move.size;
    batch->link->moved += move.size;
    return move.size;
}

void ferry_batch_add(ferry_batch *batch, ferry_move move) {
    if (batch->stage == NULL && batch->status == FERRY_OK) {
        batch->status =
            ferry_port_take_any_stage(batch->link->port, batch->is_large, &batch->stage);
    }
    while (move.size != 0 && batch->status == FERRY_OK) {
        uint64_t done = move.size;
        if (batch->kind == FERRY_MOVE_UP || batch->kind == FERRY_MOVE_DOWN) {
            done = stage_part(batch, move);
        } else {
            batch->stage->moves[batch->count++] = move;
        }
        move = (ferry_move){move.to + done, move.from + done, move.size - done, move.flags};
        if (batch->count == batch->stage->move_capacity) {
            flush(batch);
        }
    }
}

ferry_status ferry_batch_end(ferry_batch *batch) {
    flush(batch);
    ferry_port_return_stage(batch->link->port, batch->stage);
    FERRY_LIST_FREE(&batch->destinations);
    return batch->status;
}

ferry_status ferry_move_once(ferry_link *link, ferry_move_kind kind, ferry_move move) {
    ferry_batch batch = {.link = link, .kind = kind};
    ferry_batch_add(&batch, move);
    return ferry_batch_end(&batch);
}
