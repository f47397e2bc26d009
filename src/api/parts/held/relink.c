/* A shallow push links a new object at a freed one's address to the freed one's memory. Its own
 * push may then have to move it, for a tail or an alignment, and those links have to follow.
 * Finding them takes time in proportion to the copy. */
#include "api/parts/part.h"
#include "device/scatter.h"
#include "layout/relocate/slots.h"
#include "layout/search/pointers.h"

static ferry_cursor find_root(const ferry_part *part, const ferry_layout *layout) {
    return ferry_find_known(layout, part->edit.root.start);
}

void ferry_note_moved_root(ferry_part *part) {
    if (part->is_new || !part->call->copy->parts.has_held_objects) {
        return;
    }
    const ferry_cursor root = find_root(part, part->edit.part);
    if (!ferry_stays(part->edit.layout, root)) {
        part->moved_root_end = ferry_piece_at(part->edit.part, root).span.end;
    }
}

/* A reference may also lead into its tail. */
bool ferry_follows_root(const ferry_part *part, ferry_span target, bool is_reference) {
    const ferry_span root = {part->edit.root.start,
                             is_reference ? part->moved_root_end : part->edit.root.end};
    return part->moved_root_end != 0 &&
           ferry_span_holds(root, target.start, target.end - target.start);
}

/* An array's end may have the root's address on the host, but another on the device. */
static bool leads_to_root(const ferry_part *part, const ferry_slot *slot) {
    const ferry_slot_kind kind = ferry_kind(slot);
    const bool is_reference = ferry_is_reference(kind);
    const uint64_t address = slot->value + slot->anchor;
    return (is_reference || kind == FERRY_SLOT_POINTER) && address >= part->edit.root.start &&
           slot->target != 0 &&
           ferry_follows_root(part, (ferry_span){address, address + 1}, is_reference) &&
           (address != part->edit.root.start ||
            slot->target == slot->value + ferry_shift(find_root(part, part->edit.layout)));
}

static ferry_status list_link(void *argument, uint64_t place, const ferry_slot *slot) {
    ferry_part *part = argument;
    const ferry_edit *edit = &part->edit;
    ferry_slot base = *slot;
    uint64_t base_place = 0;
    if (ferry_kind(slot) == FERRY_SLOT_RELATIVE && slot->value != 0) {
        (void)ferry_find_base(edit->layout, slot, &base, &base_place);
    }
    if (!leads_to_root(part, &base) || ferry_edit_replaces(edit, place) ||
        ferry_spans_have(&edit->vacated, place)) {
        return FERRY_OK;
    }
    const ferry_root_link link = {{place, *slot, ferry_is_plain(edit->layout, place)}, 0, false};
    return FERRY_LIST_ADD(&part->root_links, link) ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

/* From the link's bits on the host to the device. */
static ferry_move move_of(const ferry_part *part, const ferry_root_link *link) {
    const ferry_cursor at = ferry_find_known(part->edit.layout, link->pointer.place);
    return (ferry_move){link->pointer.place + ferry_shift(at), ferry_address_of(&link->bits),
                        sizeof link->bits,
                        ferry_has(at.segment, FERRY_OPAQUE) ? FERRY_MOVE_BY_KERNEL : 0};
}

static ferry_status read_links(ferry_part *part) {
    ferry_scatter scatter = {.use = &part->call->copy->use, .kind = FERRY_MOVE_DOWN};
    for (size_t i = 0; i < part->root_links.count; i++) {
        const ferry_move up = move_of(part, &part->root_links.items[i]);
        ferry_scatter_add(&scatter, (ferry_move){up.from, up.to, up.size, up.flags});
    }
    return ferry_scatter_end(&scatter);
}

/* A pointer that kernels have changed keeps their value, and a relative one its distance. */
static bool has_to_follow(const ferry_part *part, const ferry_root_link *link) {
    ferry_slot base;
    uint64_t place = 0;
    if (ferry_kind(&link->pointer.slot) != FERRY_SLOT_RELATIVE) {
        return link->bits == link->pointer.slot.target;
    }
    const ferry_root_link *followed =
        ferry_find_base(part->edit.layout, &link->pointer.slot, &base, &place)
            ? FERRY_FIND_BY_ADDRESS(&part->root_links, place)
            : NULL;
    return followed != NULL && followed->is_relinked && link->bits != 0;
}

static bool relink(ferry_part *part, bool are_relative) {
    const uint64_t shift = ferry_shift(find_root(part, part->edit.part));
    for (size_t i = 0; i < part->root_links.count; i++) {
        ferry_root_link *link = &part->root_links.items[i];
        ferry_slot *slot = &link->pointer.slot;
        if ((ferry_kind(slot) == FERRY_SLOT_RELATIVE) != are_relative ||
            !has_to_follow(part, link)) {
            continue;
        }
        link->bits += slot->value + shift - slot->target;
        link->is_relinked = true;
        slot->target = slot->value + shift;
        if (!FERRY_LIST_ADD(&part->edit.pointers, link->pointer) ||
            !FERRY_LIST_ADD(&part->plan.plain_sends, move_of(part, link))) {
            return false;
        }
    }
    return true;
}

ferry_status ferry_relink_root(ferry_part *part) {
    if (part->moved_root_end == 0) {
        return FERRY_OK;
    }
    FERRY_TRY(ferry_visit_pointers(part->edit.layout, (ferry_span){0, FERRY_ADDRESS_END}, list_link,
                                   part));
    FERRY_TRY(read_links(part));
    FERRY_TRY(relink(part, false) && relink(part, true) ? FERRY_OK : FERRY_E_HOST_MEMORY);
    FERRY_SORT_BY_ADDRESS(&part->edit.pointers);
    return FERRY_OK;
}
