#include "transfer/pack.h"

void ferry_copy_visible(const ferry_map *slots, size_t first, uint64_t start, size_t size,
                        unsigned char *to, const unsigned char *from) {
    size_t done = 0;
    for (size_t i = first; i < slots->count && ferry_start(&slots->records[i]) < start + size;
         i++) {
        if (ferry_is_hidden(&slots->records[i])) {
            const ferry_overlap part = ferry_overlap_of(&slots->records[i], start, size);
            memcpy(to + done, from + done, part.in_range - done);
            done = part.in_range + part.size;
        }
    }
    memcpy(to + done, from + done, size - done);
}

FERRY_HOT size_t first_slot(const ferry_slot_table *table, size_t next, uint64_t host) {
    const bool is_there = ferry_slot_end(&table->slots.records[next]) > host;
    return is_there ? next : ferry_map_first_slot(&table->slots, next, host);
}

FERRY_HOT bool is_whole_word(const ferry_record *slot, uint64_t host, size_t size) {
    return ferry_width(slot) == 8 && size >= 8 && ferry_start(slot) - host <= size - 8;
}

/* The last slot may reach on into the next range. */
FERRY_HOT size_t next_after(const ferry_slot_table *table, size_t first, size_t index,
                            uint64_t end) {
    return index > first && ferry_slot_end(&table->slots.records[index - 1]) > end ? index - 1
                                                                                   : index;
}

void ferry_pack_slots(const ferry_slot_table *table, size_t *next, uint64_t host, size_t size,
                      unsigned char *image) {
    const size_t first = first_slot(table, *next, host);
    size_t index = first;
    if (table->has_hidden) {
        ferry_copy_visible(&table->slots, first, host, size, image, ferry_bytes_at(host));
    } else {
        memcpy(image, ferry_bytes_at(host), size);
    }
    for (; !ferry_is_free_of_slots(table, index, host + size); index++) {
        const ferry_record *slot = &table->slots.records[index];
        ferry_prefetch_ahead(slot);
        if (is_whole_word(slot, host, size)) {
            ferry_store(image + (ferry_start(slot) - host), slot->target, 8);
        } else {
            ferry_store_part(image, ferry_overlap_of(slot, host, size), slot->target);
        }
    }
    *next = next_after(table, first, index, host + size);
}

/* Two threads may each have a part of one slot, so each writes only its own bytes of the change. */
static void note_change(ferry_slot_table *table, size_t index, ferry_overlap part,
                        const unsigned char *image) {
    const ferry_record *slot = &table->slots.records[index];
    const uint64_t expected = slot->target >> 8 * part.in_slot;
    const uint64_t change =
        ferry_load(image + part.in_range, part.size) ^ ferry_load(&expected, part.size);
    if (change == 0) {
        return;
    }
    ferry_store((unsigned char *)&table->changes[index] + part.in_slot, change, part.size);
    if (ferry_kind(slot) != FERRY_SLOT_BLANK &&
        !atomic_load_explicit(&table->has_changes, memory_order_relaxed)) {
        table->has_changes = true;
    }
}

void ferry_unpack_slots(ferry_slot_table *table, size_t *next, uint64_t host, size_t size,
                        unsigned char *image) {
    const size_t first = first_slot(table, *next, host);
    size_t index = first;
    for (; !ferry_is_free_of_slots(table, index, host + size); index++) {
        const ferry_record *slot = &table->slots.records[index];
        ferry_prefetch_ahead(slot);
        if (is_whole_word(slot, host, size) &&
            ferry_load(image + (ferry_start(slot) - host), 8) == slot->target) {
            ferry_store(image + (ferry_start(slot) - host), slot->value, 8);
        } else {
            const ferry_overlap part = ferry_overlap_of(slot, host, size);
            note_change(table, index, part, image);
            ferry_store_part(image, part, slot->value);
        }
    }
    if (table->has_hidden) {
        ferry_copy_visible(&table->slots, first, host, size, ferry_bytes_at(host), image);
    } else {
        memcpy(ferry_bytes_at(host), image, size);
    }
    *next = next_after(table, first, index, host + size);
}
