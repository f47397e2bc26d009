/* The entry for every statement. */
#include "walk/reach.h"
#include "walk/report.h"
#include "walk/share.h"
#include "walk/statements.h"

/* A parent may describe members of a child that lies in the base, where they are settled. */
static bool stands_in_base(const ferry_walk *walk, const void *place) {
    const ferry_territory *base = &walk->route->base;
    const uint64_t address = ferry_address_of(place);
    const bool is_own =
        walk->images == NULL && address >= walk->task.address && address <= walk->object_end;
    return base->find != NULL && !is_own && base->find(base->argument, address, 1).end != 0;
}

static bool run_statement(ferry_walk *walk, const ferry_request *request) {
    switch (request->site->statement) {
    case FERRY_STATEMENT_ARRAY:
    case FERRY_STATEMENT_OBJECTS:
    case FERRY_STATEMENT_STRING:
    case FERRY_STATEMENT_VECTOR:
    case FERRY_STATEMENT_ARRAY_FROM:
    case FERRY_STATEMENT_PEEK:
    case FERRY_STATEMENT_INSIDE:
        return ferry_declare_target(walk, request);
    case FERRY_STATEMENT_REFERENCE:
    case FERRY_STATEMENT_RELATIVE:
    case FERRY_STATEMENT_KEEP:
        return ferry_declare_link(walk, request);
    case FERRY_STATEMENT_MEMBER:
    case FERRY_STATEMENT_TAIL:
        return ferry_declare_embedded(walk, request);
    case FERRY_STATEMENT_HOST_ONLY:
    case FERRY_STATEMENT_DEVICE_AS:
        return ferry_declare_hidden(walk, request);
    case FERRY_STATEMENT_PITCHED:
        return ferry_declare_matrix(walk, request);
    case FERRY_STATEMENT_FAIL:
        return ferry_refuse(walk, request->site, FERRY_E_DESCRIPTION, "%s",
                            request->extra ? (char *)ferry_bytes_at((uint64_t)request->extra) : "");
    }
    return ferry_refuse(walk, request->site, FERRY_E_DESCRIPTION, "the statement is unknown");
}

__attribute__((noinline)) static int declare(ferry_walk *walk, const ferry_site *site,
                                             const void *place, const ferry_type *type,
                                             int64_t count, int64_t extra) {
    const ferry_request request = {site, place, type, count, extra};
    if (walk->halt != FERRY_RUNNING) {
        return 1;
    }
    if ((walk->is_muted && site->statement != FERRY_STATEMENT_MEMBER) ||
        stands_in_base(walk, place)) {
        return 0;
    }
    walk->effort++;
    if (run_statement(walk, &request)) {
        ferry_walk_tick(walk);
    }
    return walk->halt != FERRY_RUNNING;
}

/* The commonest statements in the commonest case: an array or one object, in host memory that is
 * known to be good. False leaves the statement, untouched, to the general path. */
FERRY_HOT bool declare_quickly(ferry_walk *walk, const ferry_site *site, const void *place,
                               const ferry_type *type, int64_t count) {
    const uint64_t value = ferry_load(place, sizeof(void *));
    const uint64_t address = ferry_address_of(place);
    const bool inward = walk->holder->inward;
    uint64_t size = 0;
    unsigned tag = 0;
    if (value != 0) {
        const bool is_bounded = type == NULL && walk->route->purpose == FERRY_TO_COMPARE;
        if (__builtin_mul_overflow((uint64_t)count, site->element_size, &size) ||
            size - 1 >= walk->route->max_bytes || ferry_is_misaligned(type, value) ||
            !(is_bounded ? ferry_find_bounded(walk, value, size)
                         : ferry_span_holds(walk->readable[0], value, size) ||
                               ferry_span_holds(walk->readable[1], value, size))) {
            return false;
        }
        tag = ferry_extent_tag(walk, site->flags, inward, site->element_alignment);
        if (type != NULL && walk->tasks.count == 0) {
            __builtin_prefetch(ferry_bytes_at(value));
        }
    }
    ferry_add_to_fingerprint(walk, inward, address, value, size, tag);
    if (walk->route->is_signed) {
        ferry_add_to_signature(walk, address, size);
    }
    if (!ferry_log_slot(walk, address, FERRY_SLOT_POINTER, value, 0) || value == 0) {
        return true;
    }
    if (type == NULL) {
        (void)ferry_log_record(walk, FERRY_EXTENTS,
                               (ferry_record){ferry_key(value, tag), {size}, 0});
    } else {
        const ferry_task task = {value, type, {NULL}, 1, FERRY_TASK_OBJECT, !(tag & FERRY_DOWN)};
        (void)ferry_push_task(walk, task);
    }
    return true;
}

int ferry_declare(ferry_walk *walk, const ferry_site *site, const void *place,
                  const ferry_type *type, int64_t count, int64_t extra) {
    const bool is_common = (site->statement == FERRY_STATEMENT_ARRAY ||
                            (site->statement == FERRY_STATEMENT_INSIDE && extra == 0)) &&
                           (site->flags & ~FERRY_IN) == 0;
    if (is_common && walk->is_plain && !walk->is_muted && walk->halt == FERRY_RUNNING &&
        declare_quickly(walk, site, place, type, count)) {
        ferry_walk_tick(walk);
        return walk->halt != FERRY_RUNNING;
    }
    return declare(walk, site, place, type, count, extra);
}

int ferry_wants_values(const ferry_walk *walk) {
    return walk->route->purpose == FERRY_TO_MIRROR && walk->images == NULL;
}

void *ferry_user(const ferry_walk *walk) {
    return walk->route->user;
}
