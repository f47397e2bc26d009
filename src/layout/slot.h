/* Places whose bytes differ between the two sides. A plain pointer is aligned, and is NULL or leads
 * into what its own statement brought: it is a bit in a bitmap. All others are slots in a list. */
#ifndef FERRY_LAYOUT_SLOT_H
#define FERRY_LAYOUT_SLOT_H

#include "base/bits.h"
#include "layout/segment.h"

/* Where several statements declare one pointer, the earliest kind here decides. */
typedef enum ferry_slot_kind {
    FERRY_SLOT_POINTER,   /* NULL, or its statement brought the target */
    FERRY_SLOT_BASE,      /* leads into options.base */
    FERRY_SLOT_OUTPUT,    /* a FERRY_OUT that the host has yet to allocate */
    FERRY_SLOT_RELATIVE,  /* keeps its distance from another pointer */
    FERRY_SLOT_REFERENCE, /* must lead to a byte that was brought, or to the end of an array */
    FERRY_SLOT_OPTIONAL,  /* leads to such a byte, or becomes NULL */
    FERRY_SLOT_EMPTY,     /* has a count of 0, and keeps its bits unless it meets the copy */
    FERRY_SLOT_KEEP,      /* may be narrower than a word */
    /* From here on they are hidden: the host's bytes are neither sent nor overwritten. */
    FERRY_SLOT_SCRATCH,
    FERRY_SLOT_HOST_ONLY, /* the only kind that may be wider than a word */
    FERRY_SLOT_DEVICE_AS,
    FERRY_SLOT_PITCH
} ferry_slot_kind;

/* A slot belongs to the zone in which it starts. A misaligned one may end in the next. */
typedef struct ferry_slot {
    uint64_t key;    /* its offset, width and kind */
    uint64_t value;  /* on the side where it lies; of a hidden one, what the walk gave it */
    uint64_t target; /* its value on the other side */
    /* The distance from its value to a byte of what it brings. Of a relative one, the place of its
     * base. A FERRY_SLOT_DEVICE_AS that has one is an array's end, and is translated. */
    uint64_t anchor;
} ferry_slot;

FERRY_INLINE ferry_slot_kind ferry_kind(const ferry_slot *slot) {
    return (ferry_slot_kind)(slot->key & FERRY_TAG_MASK);
}

FERRY_INLINE bool ferry_is_hidden(const ferry_slot *slot) {
    return ferry_kind(slot) >= FERRY_SLOT_SCRATCH;
}

FERRY_INLINE bool ferry_is_reference(ferry_slot_kind kind) {
    return kind == FERRY_SLOT_REFERENCE || kind == FERRY_SLOT_OPTIONAL;
}

FERRY_INLINE uint64_t ferry_slot_offset(const ferry_slot *slot) {
    return ferry_key_offset(slot->key);
}

FERRY_INLINE uint64_t ferry_width(const ferry_slot *slot) {
    return ferry_key_size(slot->key);
}

FERRY_INLINE uint64_t ferry_slot_end_offset(const ferry_slot *slot) {
    return ferry_slot_offset(slot) + ferry_width(slot);
}

enum { FERRY_GROUP_SIZE = 64 * 8 };

/* The plain pointers in FERRY_GROUP_SIZE bytes of a zone, with a bit for each word. */
typedef struct ferry_pointer_group {
    uint64_t places;
    uint64_t non_null; /* only these have a record */
    uint32_t offset;
    uint32_t records_before;
} ferry_pointer_group;

/* A plain pointer's two values at the last transfer, in 48 bits each. */
typedef struct ferry_pointer_record {
    unsigned char bytes[12];
} ferry_pointer_record;

FERRY_INLINE uint64_t ferry_record_value(const ferry_pointer_record *record) {
    return ferry_load(record->bytes, 8) & (FERRY_ADDRESS_END - 1);
}

FERRY_INLINE uint64_t ferry_record_target(const ferry_pointer_record *record) {
    return ferry_load(record->bytes + 4, 8) >> 16;
}

FERRY_INLINE void ferry_record_set(ferry_pointer_record *record, uint64_t value, uint64_t target) {
    ferry_store(record->bytes, value | target << 48, 8);
    ferry_store(record->bytes + 8, target >> 16, 4);
}

/* The offset of the lowest of some of the group's bits. */
FERRY_INLINE uint64_t ferry_first_place(const ferry_pointer_group *group, uint64_t bits) {
    return group->offset + 8 * (uint64_t)(unsigned)__builtin_ctzll(bits);
}

/* The group's bits for the words that lie wholly between two offsets. */
FERRY_INLINE uint64_t ferry_group_mask(const ferry_pointer_group *group, uint64_t from,
                                       uint64_t to) {
    const uint64_t start = group->offset;
    if (from <= start && to >= start + FERRY_GROUP_SIZE) {
        return UINT64_MAX;
    }
    const uint64_t first = from <= start ? 0 : ferry_divide_up(from - start, 8);
    const uint64_t end = to <= start ? 0 : ferry_min((to - start) / 8, 64);
    return first >= end ? 0 : UINT64_MAX >> (64 - (end - first)) << first;
}

#endif
