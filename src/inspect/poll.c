#include "inspect/poll.h"

#include "base/error.h"
#include "layout/sort.h"

#include <stdlib.h>

/* Padding is read on purpose, and from our own copy of it. */
#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#define ACCEPT_UNINITIALISED(bytes, size) (void)VALGRIND_MAKE_MEM_DEFINED(bytes, size)
#else
#define ACCEPT_UNINITIALISED(bytes, size) (void)0
#endif

enum { WORD = 8 };

/* A member is a pointer if at least one in so many of its values is an address. */
enum { QUORUM = 4 };

/* Readable ranges of this size are a sanitizer's shadow, which pairs of integers hit easily. */
#define SHADOW_SIZE ((uint64_t)1 << 40)

typedef struct tally {
    uint64_t addresses;
    uint64_t others;
    ferry_suspect first;
} tally;

typedef struct sweep sweep;
struct sweep {
    ferry_poll *poll;
    ferry_access *access;
    ferry_span readable;
    ferry_status (*visit)(sweep *self, const ferry_stretch *stretch, uint64_t place,
                          uint64_t value);
    FERRY_LIST(const ferry_stretch *) open; /* the innermost is the last */
    uint64_t reached;
};

bool ferry_poll_declare(ferry_poll *poll, uint64_t place, uint64_t width) {
    for (uint64_t word = place / WORD; word * WORD < place + width; word++) {
        if (!ferry_marks_add(&poll->declared, NULL, word)) {
            return false;
        }
    }
    return true;
}

static bool is_declared(const ferry_poll *poll, uint64_t place) {
    return ferry_marks_have(&poll->declared, NULL, place / WORD);
}

/* A program that is not position-independent has its data among the 32-bit numbers. There an
 * address has to look like one from malloc, and not like a size that a person chose. */
static bool looks_like_address(uint64_t value) {
    if (value <= UINT32_MAX) {
        return value % 16 == 0 && value % 10000 != 0 && value % 65536 != 0;
    }
    /* A small int before padding that was a pointer once. */
    const uint32_t low = (uint32_t)value;
    return value < FERRY_ADDRESS_END && low != 0 && (low >= 65536 || low % 16 == 0);
}

static ferry_status test_address(sweep *self, uint64_t value, bool *is_address) {
    *is_address = looks_like_address(value);
    if (*is_address && !ferry_span_holds(self->readable, value, 1)) {
        /* Asking for everything gives the whole range, and touches no page. */
        FERRY_TRY(ferry_access_find(self->access, FERRY_READABLE, value, FERRY_ADDRESS_END,
                                    &self->readable));
    }
    const uint64_t size = self->readable.end - self->readable.start;
    *is_address = *is_address && size != 0 && size < SHADOW_SIZE;
    return FERRY_OK;
}

static uint64_t offset_in_element(const ferry_stretch *stretch, uint64_t place) {
    return (place - stretch->start) % stretch->element_size;
}

static tally *find_tally(const ferry_poll *poll, const ferry_stretch *stretch, uint64_t place) {
    return ferry_table_find(&poll->tallies, ferry_address_of(stretch->origin),
                            offset_in_element(stretch, place));
}

static tally *need_tally(ferry_poll *poll, const ferry_stretch *stretch, uint64_t place) {
    tally *votes = find_tally(poll, stretch, place);
    if (votes != NULL) {
        return votes;
    }
    votes = ferry_arena_take(&poll->arena, sizeof *votes);
    if (votes == NULL || !ferry_table_add(&poll->tallies, ferry_address_of(stretch->origin),
                                          offset_in_element(stretch, place), votes)) {
        return NULL;
    }
    *votes = (tally){0};
    return votes;
}

static bool comes_first(const ferry_suspect *suspect, const ferry_suspect *other) {
    return other->value == 0 || suspect->ordinal < other->ordinal ||
           (suspect->ordinal == other->ordinal && suspect->position < other->position);
}

static ferry_status count_address(sweep *self, const ferry_stretch *stretch, uint64_t place,
                                  uint64_t value) {
    bool is_address = false;
    if (!is_declared(self->poll, place)) {
        FERRY_TRY(test_address(self, value, &is_address));
    }
    if (!is_address) {
        return FERRY_OK;
    }
    tally *votes = need_tally(self->poll, stretch, place);
    if (votes == NULL) {
        return FERRY_E_HOST_MEMORY;
    }
    const ferry_suspect suspect = {stretch->ordinal, place - stretch->start, value};
    votes->addresses++;
    if (comes_first(&suspect, &votes->first)) {
        votes->first = suspect;
    }
    return FERRY_OK;
}

/* A description that declares a member in most objects knows of it, and leaves it out on purpose.
 * A loop that declares most elements of an array may just stop early. */
static ferry_status count_other(sweep *self, const ferry_stretch *stretch, uint64_t place,
                                uint64_t value) {
    tally *votes = find_tally(self->poll, stretch, place);
    bool is_address = false;
    if (votes == NULL) {
        return FERRY_OK;
    }
    if (is_declared(self->poll, place)) {
        votes->others += stretch->is_described;
        return FERRY_OK;
    }
    FERRY_TRY(test_address(self, value, &is_address));
    votes->others += !is_address;
    return FERRY_OK;
}

/* Visits each word below `limit` that is not 0, once, as part of the innermost open stretch. */
static ferry_status advance(sweep *self, uint64_t limit) {
    while (self->open.count != 0 && self->reached < limit) {
        const ferry_stretch *stretch = self->open.items[self->open.count - 1];
        const uint64_t end = ferry_min(stretch->start + stretch->size, limit);
        if (end > self->reached) {
            ACCEPT_UNINITIALISED(stretch->bytes + (self->reached - stretch->start),
                                 end - self->reached);
        }
        for (uint64_t at = ferry_align_up(self->reached, WORD); at + WORD <= end; at += WORD) {
            const uint64_t value = ferry_load(stretch->bytes + (at - stretch->start), WORD);
            FERRY_TRY(value == 0 ? FERRY_OK : self->visit(self, stretch, at, value));
        }
        self->reached = ferry_max(self->reached, end);
        self->open.count -= stretch->start + stretch->size <= limit;
    }
    self->reached = limit;
    return FERRY_OK;
}

static ferry_status sweep_all(sweep *self) {
    self->reached = 0;
    for (size_t i = 0; i < self->poll->stretches.count; i++) {
        const ferry_stretch *stretch = &self->poll->stretches.items[i];
        FERRY_TRY(advance(self, stretch->start));
        if (!FERRY_LIST_ADD(&self->open, stretch)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    return advance(self, UINT64_MAX);
}

/* Of those that start together, the one that says most about a word comes last. */
static int compare_stretches(const void *first, const void *second) {
    const ferry_stretch *a = first;
    const ferry_stretch *b = second;
    if (a->start != b->start) {
        return ferry_compare(a->start, b->start);
    }
    if (a->is_described != b->is_described) {
        return ferry_compare(a->is_described, b->is_described);
    }
    return a->size != b->size ? ferry_compare(b->size, a->size)
                              : ferry_compare(b->ordinal, a->ordinal);
}

static ferry_suspect first_elected(const ferry_table *tallies) {
    ferry_suspect first = {0};
    for (size_t i = 0; i < tallies->capacity; i++) {
        const tally *votes = tallies->entries[i].value;
        if (votes != NULL && QUORUM * votes->addresses >= votes->addresses + votes->others &&
            comes_first(&votes->first, &first)) {
            first = votes->first;
        }
    }
    return first;
}

ferry_status ferry_poll_decide(ferry_poll *poll, ferry_access *access, ferry_suspect *suspect) {
    sweep self = {.poll = poll, .access = access, .visit = count_address};
    if (poll->stretches.count != 0) {
        qsort(poll->stretches.items, poll->stretches.count, sizeof(ferry_stretch),
              compare_stretches);
    }
    ferry_status status = sweep_all(&self);
    if (status == FERRY_OK && poll->tallies.count != 0) {
        self.visit = count_other;
        status = sweep_all(&self);
    }
    FERRY_LIST_FREE(&self.open);
    *suspect = first_elected(&poll->tallies);
    return status;
}

void ferry_poll_free(ferry_poll *poll) {
    FERRY_LIST_FREE(&poll->stretches);
    ferry_marks_free(&poll->declared);
    ferry_table_free(&poll->tallies);
    ferry_arena_free(&poll->arena);
}
