#include "layout/pitches.h"

#include "layout/sort.h"

#include <stdlib.h>

/* The pitch member's place, marked if ferry allocates the matrix; the host's pitch; and the place
 * of the pointer. */
static ferry_record use_of(const ferry_shape *shape, const ferry_annex *matrix, bool is_on_device) {
    uint64_t pitch = matrix->pitch;
    bool is_new = matrix->kind == FERRY_SLOT_OUTPUT;
    if (is_on_device) {
        const ferry_record *row = ferry_map_at(&shape->segments, matrix->start);
        is_new = ferry_has(row, FERRY_ADOPTED);
        pitch = matrix->rows == 1
                    ? matrix->row_size
                    : ferry_map_at(&shape->segments, matrix->start + pitch)->target - row->target;
    }
    return (ferry_record){
        ferry_key(matrix->pitch_place, is_new ? FERRY_MARKED : 0), {pitch}, matrix->place};
}

/* A member's new matrices sort last. */
static void blame_disagreements(ferry_shape *shape, ferry_record *uses, size_t count) {
    qsort(uses, count, sizeof *uses, ferry_compare_keys);
    const ferry_record *last = &uses[count - 1];
    for (size_t i = count; i-- > 0;) {
        if (ferry_start(&uses[i]) != ferry_start(last)) {
            last = &uses[i];
        } else if (ferry_has(last, FERRY_MARKED) && uses[i].value != last->value) {
            (void)ferry_shape_blame(shape, FERRY_FAULT_SHARED_PITCH, last->target);
        }
    }
}

ferry_status ferry_check_pitches(ferry_shape *shape, bool is_on_device) {
    FERRY_LIST(ferry_record) uses = {0};
    bool has_new = false;
    if (!FERRY_LIST_RESERVE(&uses, shape->annexes.count)) {
        return FERRY_E_HOST_MEMORY;
    }
    for (size_t i = 0; i < shape->annexes.count; i++) {
        const ferry_annex *annex = &shape->annexes.items[i];
        if (annex->pitch_place != 0 && annex->kind != FERRY_SLOT_SCRATCH) {
            uses.items[uses.count] = use_of(shape, annex, is_on_device);
            has_new |= ferry_has(&uses.items[uses.count++], FERRY_MARKED);
        }
    }
    if (has_new) {
        blame_disagreements(shape, uses.items, uses.count);
    }
    FERRY_LIST_FREE(&uses);
    return ferry_shape_status(shape);
}
