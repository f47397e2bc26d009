#include "transfer/deposit.h"

#include "base/crew.h"
#include "base/error.h"
#include "transfer/pack.h"

typedef struct depositor {
    const ferry_shape *found;
    const ferry_tenancy *tenancies;
    ferry_access *access;
    ferry_outcome *outcome; /* a failure must not stop the pointers from being set */
} depositor;

static bool may_write(const depositor *self, size_t segment, uint64_t host, uint64_t size,
                      ferry_span *writable) {
    if (ferry_has(&self->found->segments.records[segment], FERRY_ADOPTED)) {
        return true;
    }
    ferry_outcome_note(self->outcome,
                       ferry_access_update(self->access, FERRY_WRITABLE, host, size, writable));
    return ferry_span_holds(*writable, host, size);
}

FERRY_HOT size_t segment_at(const ferry_map *segments, size_t index, uint64_t address) {
    while (ferry_end(&segments->records[index]) <= address) {
        index++;
    }
    return index;
}

static void copy_extents(const depositor *self, size_t segment, ferry_span range) {
    const ferry_shape *found = self->found;
    const ferry_map *extents = &found->extents;
    ferry_span writable = {0, 0};
    size_t slot = 0;
    for (size_t i = ferry_map_seek(extents, 0, range.start);
         i < extents->count && ferry_start(&extents->records[i]) < range.end; i++) {
        const ferry_record *extent = &extents->records[i];
        const uint64_t start = ferry_max(ferry_start(extent), range.start);
        if (!ferry_has(extent, FERRY_MARKED) || start >= ferry_end(extent)) {
            continue;
        }
        range.start = ferry_end(extent);
        segment = segment_at(&found->segments, segment, start);
        const uint64_t host = ferry_translate(&found->segments.records[segment], start);
        const unsigned char *bytes = ferry_bytes_at(ferry_translate(extent, start));
        const uint64_t size = range.start - start;
        if (!may_write(self, segment, host, size, &writable)) {
            continue;
        }
        if (ferry_has_hidden(found)) {
            slot = ferry_map_first_slot(&found->slots, slot, start);
            ferry_copy_visible(&found->slots, slot, start, size, ferry_bytes_at(host), bytes);
        } else {
            memcpy(ferry_bytes_at(host), bytes, size);
        }
    }
}

static bool comes_back(const ferry_record *segment) {
    return ferry_has(segment, FERRY_DOWN | FERRY_ADOPTED);
}

static void set_slots(const depositor *self, size_t segment, ferry_span range) {
    const ferry_map *segments = &self->found->segments;
    const ferry_map *slots = &self->found->slots;
    ferry_span writable = {0, 0};
    for (size_t i = ferry_map_seek(slots, 0, range.start);
         i < slots->count && ferry_start(&slots->records[i]) < range.end; i++) {
        const ferry_record *slot = &slots->records[i];
        segment = segment_at(segments, segment, ferry_start(slot));
        const uint64_t host = ferry_translate(&segments->records[segment], ferry_start(slot));
        const bool is_new = self->tenancies[segment] != FERRY_IN_OLD_MEMORY;
        if (ferry_is_hidden(slot)) {
            if (is_new) {
                const bool is_pitch = ferry_kind(slot) == FERRY_SLOT_PITCH;
                ferry_store(ferry_bytes_at(host), is_pitch ? slot->value : 0, ferry_width(slot));
            }
        } else if (is_new || (comes_back(&segments->records[segment]) &&
                              ferry_load(ferry_bytes_at(host), 8) != slot->target &&
                              may_write(self, segment, host, 8, &writable))) {
            ferry_store(ferry_bytes_at(host), slot->target, 8);
        }
    }
}

static ferry_status deposit_slice(void *argument, unsigned seat, size_t slice) {
    const depositor *self = argument;
    const ferry_map *segments = &self->found->segments;
    size_t first = 0;
    size_t end = 0;
    (void)seat;
    ferry_pieces_of_slice(segments, slice, &first, &end);
    if (first < end) {
        const ferry_span range = {ferry_start(&segments->records[first]),
                                  ferry_end(&segments->records[end - 1])};
        copy_extents(self, first, range);
        set_slots(self, first, range);
    }
    return FERRY_OK;
}

/* An old matrix's pitch changes only if a kernel has put another matrix in its place. */
static void set_pitch(const depositor *self, const ferry_annex *matrix) {
    const ferry_map *segments = &self->found->segments;
    const ferry_record *row = ferry_map_at(segments, matrix->start);
    const ferry_record *holder = ferry_map_cover(segments, matrix->pitch_place);
    const size_t width = ferry_width(ferry_map_at(&self->found->slots, matrix->pitch_place));
    const size_t index = (size_t)(holder - segments->records);
    const uint64_t host = ferry_translate(holder, matrix->pitch_place);
    const uint64_t pitch =
        matrix->rows == 1
            ? matrix->row_size
            : ferry_map_at(segments, matrix->start + matrix->pitch)->target - row->target;
    ferry_span writable = {0, 0};
    if (!comes_back(holder)) {
        return;
    }
    const uint64_t stored = ferry_load(ferry_bytes_at(host), width);
    const uint64_t current = stored == 0 ? matrix->row_size : stored;
    const bool fits = matrix->rows == 1 ? current >= pitch : current == pitch;
    if ((!fits || self->tenancies[row - segments->records] != FERRY_IN_OLD_MEMORY) &&
        may_write(self, index, host, width, &writable)) {
        ferry_store(ferry_bytes_at(host), pitch, width);
    }
}

ferry_status ferry_deposit(const ferry_shape *found, const ferry_tenancy *tenancies,
                           ferry_access *access, unsigned threads) {
    ferry_outcome outcome;
    ferry_outcome_init(&outcome);
    depositor self = {found, tenancies, access, &outcome};
    FERRY_TRY(ferry_parallel(threads, ferry_slice_count(&found->segments), deposit_slice, &self));
    for (size_t i = 0; i < found->annexes.count; i++) {
        set_pitch(&self, &found->annexes.items[i]);
    }
    return ferry_outcome_raise(&outcome);
}
