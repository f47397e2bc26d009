#include "plan/stage/cut_pointers.h"

#include "base/error.h"
#include "plan/stage/stretch.h"

enum { WORD = sizeof(void *) };

/* The bytes that a stretch has of a plain pointer. */
typedef struct cut_pointer {
    uint64_t place;
    ferry_slot slot;
    unsigned char *image;
    uint64_t skipped;
    uint64_t size;
} cut_pointer;

static bool find_cut(const ferry_move_plan *plan, const ferry_stretch *stretch, uint64_t word,
                     cut_pointer *cut) {
    const uint64_t start = ferry_max(word, stretch->offsets.start);
    const uint64_t end = ferry_min(word + WORD, stretch->offsets.end);
    if (end - start == WORD || ferry_zone_group_of(stretch->zone, word) == NULL) {
        return false;
    }
    ferry_stretch_cursor at = ferry_stretch_at(stretch, stretch->first);
    *cut = (cut_pointer){.place = stretch->zone->start + word,
                         .image = ferry_image_of(stretch, &at, start),
                         .skipped = start - word,
                         .size = end - start};
    return ferry_find_pointer(plan->layout, cut->place, &cut->slot);
}

/* Gives how many there are: one may be in its first word, and one in its last. */
static size_t find_cuts(const ferry_move_plan *plan, const ferry_stretch *stretch,
                        cut_pointer cuts[2]) {
    if (stretch->offsets.start == stretch->offsets.end) {
        return 0;
    }
    const uint64_t first = stretch->offsets.start / WORD * WORD;
    const uint64_t last = (stretch->offsets.end - 1) / WORD * WORD;
    const size_t count = find_cut(plan, stretch, first, cuts);
    return count + (last != first && find_cut(plan, stretch, last, cuts + count));
}

void ferry_pack_cut_pointers(const ferry_move_plan *plan, const ferry_stretch *stretch) {
    cut_pointer cuts[2];
    const size_t count = find_cuts(plan, stretch, cuts);
    for (size_t i = 0; i < count; i++) {
        ferry_store_part(cuts[i].image, cuts[i].slot.target, cuts[i].skipped, cuts[i].size);
    }
}

bool ferry_moves_whole_pointer(const ferry_move_plan *plan, uint64_t place, uint64_t width) {
    for (ferry_cursor at = ferry_find(plan->layout, place);
         at.segment != NULL && ferry_start(at) < place + width; at = ferry_next(plan->layout, at)) {
        if (!ferry_selects(plan, at.segment)) {
            return false;
        }
    }
    return true;
}

/* A zone's stretches come to one lane in order, so a pointer's parts follow each other. */
static bool note_change(ferry_lane *lane, const cut_pointer *cut) {
    const uint64_t bits = ferry_changed_bits(cut->image, cut->slot.target, cut->skipped, cut->size);
    const ferry_pointer_change *last = FERRY_LIST_LAST(&lane->cut);
    if (bits == 0) {
        return true;
    }
    if ((last == NULL || last->place != cut->place) &&
        !FERRY_LIST_ADD(&lane->cut, (ferry_pointer_change){cut->place, 0, cut->slot.target})) {
        return false;
    }
    lane->cut.items[lane->cut.count - 1].target ^= bits << 8 * cut->skipped;
    return true;
}

ferry_status ferry_unpack_cut_pointers(ferry_move_plan *plan, ferry_lane *lane,
                                       const ferry_stretch *stretch) {
    cut_pointer cuts[2];
    const size_t count = find_cuts(plan, stretch, cuts);
    for (size_t i = 0; i < count; i++) {
        if (ferry_moves_whole_pointer(plan, cuts[i].place, WORD) && !note_change(lane, &cuts[i])) {
            return FERRY_E_HOST_MEMORY;
        }
        ferry_store_part(cuts[i].image, cuts[i].slot.value, cuts[i].skipped, cuts[i].size);
    }
    if (count != 0 && lane->cut.count != 0) {
        plan->has_changed_pointers = true;
    }
    return FERRY_OK;
}

ferry_status ferry_record_cut_pointers(const ferry_move_plan *plan, ferry_lane *lane) {
    size_t kept = 0;
    for (size_t i = 0; i < lane->cut.count; i++) {
        ferry_pointer_change change = lane->cut.items[i];
        if (ferry_translate_plain(plan, change.target, &change.value)) {
            lane->cut.items[kept++] = change;
        } else if (!FERRY_LIST_ADD(&lane->unresolved, change)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    lane->cut.count = kept;
    FERRY_TRY(ferry_record_all(plan->layout, &lane->cut));
    for (size_t i = 0; i < kept; i++) {
        ferry_store(ferry_bytes_at(lane->cut.items[i].place), lane->cut.items[i].value, WORD);
    }
    return FERRY_OK;
}
