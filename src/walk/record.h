/* What a walk finds, and what a layout is made of.
 *
 * An extent is a range of bytes that a statement brings. A segment is a range that overlaps no
 * other, and whose bytes all travel the same way. A slot is a place whose bytes differ between the
 * two sides, most often a pointer. All three are records, so that one sort and one index serve. */
#ifndef FERRY_WALK_RECORD_H
#define FERRY_WALK_RECORD_H

#include "base/prefetch.h"

typedef struct ferry_record {
    uint64_t key; /* the address, above 16 bits of tag */
    union {
        uint64_t size;  /* of an extent or segment */
        uint64_t value; /* of a slot, on the side where its address lies */
    };
    /* The address or value on the other side. Until the layout sets it, an anchored slot has its
     * anchor here, and a fetched extent the address of its bytes. */
    uint64_t target;
} ferry_record;

/* The tag of an extent or segment. */
enum {
    FERRY_ALIGNMENT_MASK = 31, /* the base-2 logarithm of the alignment */
    FERRY_UP = 1 << 5,
    FERRY_DOWN = 1 << 6,
    FERRY_MAY_UP = 1 << 7, /* as FERRY_UP, but also on spare room, which only range calls move */
    FERRY_MAY_DOWN = 1 << 8,
    FERRY_JOINED = 1 << 9,      /* continues what stands before it, and shares its host block */
    FERRY_MATRIX_ROW = 1 << 10, /* placed with its matrix, apart from its neighbours */
    FERRY_MARKED = 1 << 11,     /* means what the transfer in progress says */
    FERRY_ADOPTED = 1 << 12,    /* device memory that is not the copy's own */
    FERRY_OPAQUE = 1 << 13,     /* in the kernels' heap */
    FERRY_ABUTS = 1 << 14,      /* on the device, only padding parts it from the segment before */
    FERRY_ROOM = 1 << 15,       /* kept from an array that shrank; no statement brings it */

    FERRY_TRAVELS = FERRY_UP | FERRY_DOWN,
    FERRY_MAY_TRAVEL = FERRY_MAY_UP | FERRY_MAY_DOWN,
    FERRY_TAG_MASK = 0xffff
};

/* Where several statements declare one pointer, the earliest kind here decides. */
typedef enum ferry_slot_kind {
    FERRY_SLOT_POINTER,   /* NULL, or its statement brought the target */
    FERRY_SLOT_BASE,      /* leads into options.base */
    FERRY_SLOT_OUTPUT,    /* a FERRY_OUT that the host has yet to allocate */
    FERRY_SLOT_RELATIVE,  /* its anchor is the place of its base */
    FERRY_SLOT_REFERENCE, /* must lead to a byte that was brought */
    FERRY_SLOT_OPTIONAL,  /* the same, or becomes NULL */
    FERRY_SLOT_EMPTY,     /* has a count of 0, and keeps its bits unless it meets the copy */
    FERRY_SLOT_KEEP,
    /* From here on they are hidden: the host's bytes are neither sent nor overwritten. */
    FERRY_SLOT_SCRATCH,
    FERRY_SLOT_BLANK,
    FERRY_SLOT_VALUE,
    FERRY_SLOT_PITCH
} ferry_slot_kind;

/* The tag of a slot: its kind, how many bytes it is short of 8, and whether it has an anchor. An
 * anchor is the distance from a pointer's value to a byte of its target. */
enum { FERRY_KIND_MASK = 15, FERRY_SHORTFALL_SHIFT = 4, FERRY_ANCHORED = 1 << 7 };

static inline uint64_t ferry_key(uint64_t address, unsigned tag) {
    return address << 16 | tag;
}

static inline uint64_t ferry_start(const ferry_record *record) {
    return record->key >> 16;
}

static inline uint64_t ferry_end(const ferry_record *extent) {
    return ferry_start(extent) + extent->size;
}

static inline unsigned ferry_tag(const ferry_record *record) {
    return (unsigned)(record->key & FERRY_TAG_MASK);
}

static inline bool ferry_has(const ferry_record *record, unsigned any_of) {
    return (record->key & any_of) != 0;
}

static inline void ferry_set_tag(ferry_record *record, unsigned bits, bool on) {
    record->key = on ? record->key | bits : record->key & ~(uint64_t)bits;
}

static inline bool ferry_covers(const ferry_record *extent, uint64_t address) {
    return address - ferry_start(extent) < extent->size;
}

static inline uint64_t ferry_translate(const ferry_record *segment, uint64_t address) {
    return segment->target + (address - ferry_start(segment));
}

static inline uint64_t ferry_alignment(const ferry_record *extent) {
    return (uint64_t)1 << (extent->key & FERRY_ALIGNMENT_MASK);
}

static inline unsigned ferry_alignment_tag(uint64_t alignment) {
    return (unsigned)__builtin_ctzll(alignment | (uint64_t)1 << FERRY_ALIGNMENT_MASK);
}

static inline ferry_slot_kind ferry_kind(const ferry_record *slot) {
    return (ferry_slot_kind)(slot->key & FERRY_KIND_MASK);
}

static inline bool ferry_is_hidden(const ferry_record *slot) {
    return ferry_kind(slot) >= FERRY_SLOT_SCRATCH;
}

static inline size_t ferry_width(const ferry_record *slot) {
    return 8 - (slot->key >> FERRY_SHORTFALL_SHIFT & 7);
}

static inline uint64_t ferry_slot_end(const ferry_record *slot) {
    return ferry_start(slot) + ferry_width(slot);
}

static inline unsigned ferry_slot_tag(ferry_slot_kind kind, size_t width) {
    return (unsigned)kind | (unsigned)(8 - width) << FERRY_SHORTFALL_SHIFT;
}

/* Device memory that is no plain image of host memory: scratch, an output that the host has yet to
 * allocate, or a pitched matrix. Whatever is not a matrix counts as one row. */
typedef struct ferry_annex {
    uint64_t place;       /* of its pointer */
    ferry_slot_kind kind; /* of that slot: FERRY_SLOT_SCRATCH, _OUTPUT, or _POINTER for a matrix */
    unsigned tag;         /* alignment and directions, as on an extent */
    uint64_t start;       /* of a matrix, on the side that was walked */
    uint64_t rows;
    uint64_t row_size;
    uint64_t pitch;       /* on the side that was walked */
    uint64_t pitch_place; /* of a matrix's pitch member, and otherwise 0 */
    uint64_t target;      /* its address on the other side */
} ferry_annex;

enum { FERRY_ROW_ALIGNMENT = 128 };

static inline uint64_t ferry_device_pitch(const ferry_annex *annex) {
    const uint64_t element = (uint64_t)1 << (annex->tag & FERRY_ALIGNMENT_MASK);
    return annex->pitch_place == 0
               ? annex->row_size
               : ferry_align_up(annex->row_size, ferry_max(element, FERRY_ROW_ALIGNMENT));
}

static inline uint64_t ferry_annex_size(const ferry_annex *annex) {
    return annex->rows * ferry_device_pitch(annex);
}

#endif
