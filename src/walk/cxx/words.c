/* The statements about the words inside C++ types. Each has a fast path as ferry_declare has. */
#include "layout/search/pointers.h"
#include "walk/cxx/guard.h"
#include "walk/emit.h"
#include "walk/images/image.h"
#include "walk/statements/check_target.h"
#include "walk/statements/statements.h"
#include "walk/tasks/work_sharing.h"

/* It marks a FERRY_SLOT_DEVICE_AS whose value is the end of an array. */
#define LAST_BYTE UINT64_MAX

FERRY_INLINE bool is_fast(const ferry_walk *walk) {
    return walk->halt == FERRY_RUNNING && walk->mode != FERRY_MODE_GENERAL && !walk->is_muted &&
           walk->base == NULL;
}

FERRY_INLINE bool is_aligned(const void *place) {
    return ferry_address_of(place) % sizeof(void *) == 0;
}

FERRY_INLINE int finish(ferry_walk *walk, unsigned ticks) {
    ferry_walk_tick_by(walk, ticks);
    return walk->halt != FERRY_RUNNING;
}

/* Sets the finding's place and value. False if the statement is to do no more. */
static bool begin_general(ferry_walk *walk, const void *place, ferry_finding *finding) {
    const unsigned char *exact = place;
    if (walk->halt != FERRY_RUNNING || walk->is_muted ||
        (walk->base != NULL && ferry_stands_in_base(walk, place))) {
        return false;
    }
    walk->replay_cost++;
    walk->general_statements++;
    finding->place = ferry_address_of(place);
    if (walk->images != NULL &&
        !ferry_image_locate(walk, finding->site, place, finding->width, &finding->place, &exact)) {
        return false;
    }
    finding->value = ferry_load(exact, ferry_min(finding->width, sizeof(void *)));
    return true;
}

static void emit_slot(ferry_walk *walk, const ferry_finding *finding) {
    const ferry_path *path = NULL;
    if (ferry_is_unreported(walk) && ferry_announce(walk, finding, &path) &&
        ferry_emit_slot(walk, finding->place, finding->width, finding->kind, finding->value,
                        finding->anchor)) {
        ferry_walk_tick(walk);
    }
}

int ferry_declare_word_(ferry_walk *walk, const ferry_site *site, const void *place, size_t size) {
    if (is_fast(walk) && size == sizeof(void *)) {
        const uint64_t value = ferry_load(place, sizeof(void *));
        (void)ferry_emit_slot(walk, ferry_address_of(place), size, FERRY_SLOT_KEEP, value, 0);
        return finish(walk, 1);
    }
    ferry_finding finding = {.site = site, .width = size, .kind = FERRY_SLOT_KEEP};
    if (begin_general(walk, place, &finding)) {
        emit_slot(walk, &finding);
    }
    return walk->halt != FERRY_RUNNING;
}

int ferry_declare_capacity_(ferry_walk *walk, const ferry_site *site, const void *place,
                            uint64_t end) {
    ferry_finding finding = {
        .site = site, .width = sizeof(void *), .kind = FERRY_SLOT_DEVICE_AS, .anchor = LAST_BYTE};
    if (begin_general(walk, place, &finding)) {
        finding.value = end;
        emit_slot(walk, &finding);
    }
    return walk->halt != FERRY_RUNNING;
}

/* A full vector's capacity is a plain pointer, which is cheaper than a slot. A pull's walk has to
 * agree with the copy, whatever kernels did to the size. */
FERRY_INLINE bool is_plain_capacity(const ferry_walk *walk, uint64_t place, bool is_full) {
    return walk->bounds == NULL ? is_full : ferry_is_plain(walk->bounds->layout, place);
}

FERRY_NOINLINE static int declare_range_general(ferry_walk *walk, const ferry_site *site,
                                                const unsigned char *begin) {
    const uint64_t end = ferry_load(begin + 8, 8);
    return ferry_declare_general(walk, site, begin + 8, NULL, 0,
                                 (int64_t)ferry_address_of(begin)) != 0 ||
           ferry_declare_capacity_(walk, site, begin + 16, end) != 0;
}

int ferry_declare_range_(ferry_walk *walk, const ferry_site *site, const void *place) {
    if (FERRY_UNLIKELY(!is_fast(walk) || !is_aligned(place))) {
        return declare_range_general(walk, site, place);
    }
    const uint64_t begin = ferry_address_of(place);
    const uint64_t end = ferry_load(ferry_bytes_at(begin + 8), 8);
    const uint64_t capacity = ferry_load(ferry_bytes_at(begin + 16), 8);
    ferry_note_pointer(walk, begin + 8, end != 0);
    if (is_plain_capacity(walk, begin + 16, capacity == end)) {
        ferry_note_pointer(walk, begin + 16, capacity != 0);
    } else {
        (void)ferry_emit_slot(walk, begin + 16, 8, FERRY_SLOT_DEVICE_AS, end, LAST_BYTE);
    }
    return finish(walk, 2);
}

/* A simulated kernel's constructor stores the host's word, which needs no translation. */
FERRY_NOINLINE static int declare_mapped_general(ferry_walk *walk, const ferry_site *site,
                                                 const void *place, uint64_t host,
                                                 uint64_t device) {
    ferry_finding finding = {.site = site, .width = sizeof(void *), .kind = FERRY_SLOT_POINTER};
    if (!begin_general(walk, place, &finding)) {
        return walk->halt != FERRY_RUNNING;
    }
    if (walk->images != NULL && finding.value == host) {
        finding.kind = FERRY_SLOT_KEEP;
    } else if (finding.value != (walk->images == NULL ? host : device)) {
        return !ferry_refuse(walk, site, FERRY_E_POINTER,
                             "the object's vtable pointers are not those of one class");
    }
    (void)ferry_emit_pointer(walk, &finding);
    return finish(walk, 1);
}

int ferry_declare_mapped_(ferry_walk *walk, const ferry_site *site, const void *place,
                          uint64_t host, uint64_t device) {
    if (FERRY_UNLIKELY(!is_fast(walk) || !is_aligned(place) || ferry_load(place, 8) != host)) {
        return declare_mapped_general(walk, site, place, host, device);
    }
    ferry_note_pointer(walk, ferry_address_of(place), true);
    return finish(walk, 1);
}

int ferry_declare_dead_(ferry_walk *walk, const ferry_site *site, const void *place, size_t size) {
    ferry_finding finding = {.site = site, .width = size, .kind = FERRY_SLOT_HOST_ONLY};
    const ferry_path *path = NULL;
    if (size != 0 && begin_general(walk, place, &finding) && ferry_is_unreported(walk)) {
        (void)ferry_announce(walk, &finding, &path);
    }
    return walk->halt != FERRY_RUNNING;
}

int ferry_locate_(ferry_walk *walk, const ferry_site *site, const void *place, uint64_t *address) {
    const unsigned char *exact = NULL;
    return walk->halt != FERRY_RUNNING ||
           !ferry_image_locate(walk, site, place, 1, address, &exact);
}
