/* The statements about bytes that lie within what is already there. */
#include "walk/emit.h"
#include "walk/images/image.h"
#include "walk/statements/check_target.h"
#include "walk/statements/loop.h"
#include "walk/statements/statements.h"
#include "walk/tasks/marks.h"

/* From this depth on, shared members may be described only so often, and so many times for each
 * other member. */
enum { LINKS_WORTH_MARKS = 4, FREE_REPEATS = 1 << 21, REPEATS_FOR_A_MEMBER = 64 };

static bool is_being_described(const ferry_walk *walk, const ferry_type *type, uint64_t address) {
    for (const ferry_holder *holder = walk->holder; holder != NULL; holder = holder->outer) {
        if (holder->type == type && holder->address == address) {
            return true;
        }
    }
    return false;
}

static bool check_embedded(ferry_walk *walk, const void *place, ferry_finding *finding) {
    if (walk->images != NULL) {
        return ferry_image_embed(walk, place, finding);
    }
    const ferry_span object = {walk->task.address, walk->object_end};
    finding->place = ferry_address_of(place);
    finding->start = finding->place;
    finding->tag |= FERRY_JOINED;
    return walk->is_muted || finding->size == 0 ||
           ferry_span_holds(object, finding->start, finding->size) ||
           (ferry_check_further(walk, finding) &&
            ferry_check_limit(walk, finding->site, finding->size));
}

/* True if the extent of the object that is being described covers the finding, or can grow to.
 * A push recognises memory by its extents, so these must not depend on which task got to the object
 * first, or on who runs which rounds. Hence it also grows for an element, and on the way to a
 * share. Within a share it cannot, as another thread logs it. */
static bool absorb(ferry_walk *walk, const ferry_finding *finding) {
    const uint64_t end = finding->start + finding->size;
    const bool is_input = (finding->tag & FERRY_DOWN) == 0;
    if (!ferry_is_attached(finding, (ferry_span){walk->task.address, walk->object_end}) ||
        (walk->task.is_input && !is_input) ||
        finding->site->element_alignment > ferry_max(16, walk->task.type->alignment)) {
        return false;
    }
    if ((walk->task.kind != FERRY_TASK_ROUNDS || walk->is_muted) &&
        walk->task.is_input == is_input) {
        walk->object_end = ferry_max(walk->object_end, end);
        walk->object_tag |= end == walk->object_end ? finding->tag & FERRY_OWNS_END : 0;
    }
    return end <= walk->object_end;
}

/* Where pieces become host blocks, a tail gets two bytes across its start: an array that starts
 * there too may sort before it, and would open a piece of its own. */
static bool log_embedded(ferry_walk *walk, const ferry_finding *finding) {
    /* The byte before an empty tail owns its address. */
    if (finding->type == NULL && finding->size == 0 && (finding->tag & FERRY_JOINED) != 0) {
        return ferry_emit_extent(walk, finding->start - 1, 1, FERRY_JOINED | FERRY_OWNS_END, NULL);
    }
    const bool needs_joint = finding->type == NULL && finding->size != 0 &&
                             (finding->tag & FERRY_JOINED) != 0 &&
                             (walk->images != NULL || walk->params->purpose == FERRY_TO_DESTROY);
    return ferry_emit_extent(walk, finding->start, finding->size, finding->tag, finding->bytes) &&
           (!needs_joint || ferry_emit_extent(walk, finding->start - 1, 2, FERRY_JOINED, NULL));
}

/* Tables that share tables would take time that is exponential in their depth. */
static bool check_repeats(ferry_walk *walk, const ferry_site *site, const ferry_holder *holder) {
    const bool is_new =
        holder->links < LINKS_WORTH_MARKS ||
        ferry_mark(walk, holder->address, ferry_mark_key(holder->type, holder->is_input),
                   FERRY_MARKS_OF_MEMBERS);
    walk->members += is_new;
    walk->repeated_members += !is_new;
    return walk->halt == FERRY_RUNNING &&
           (walk->repeated_members <= FREE_REPEATS + REPEATS_FOR_A_MEMBER * walk->members ||
            ferry_refuse(walk, site, FERRY_E_LIMIT,
                         "FERRY_MEMBER keeps describing the same shared %s; bring its array with "
                         "FERRY_OBJECTS, which describes each element once",
                         holder->type->name));
}

static bool describe_member(ferry_walk *walk, const ferry_statement_args *args,
                            const ferry_finding *finding, const ferry_path *path) {
    const ferry_holder *outer = walk->holder;
    const bool is_linked = finding->start - outer->address >= outer->type->size;
    const ferry_holder holder = {.outer = outer,
                                 .type = args->type,
                                 .address = finding->start,
                                 .path = path,
                                 .first_loop = walk->loop_depth,
                                 .depth = outer->depth + 1,
                                 .links = outer->links + is_linked,
                                 .is_input = (finding->tag & FERRY_DOWN) == 0};
    if (is_linked && walk->reached > walk->reported && !check_repeats(walk, args->site, &holder)) {
        return false;
    }
    if (holder.depth > FERRY_DEEPEST_MEMBER) {
        return ferry_refuse(walk, args->site, FERRY_E_LIMIT,
                            "FERRY_MEMBER is nested more than %d deep", FERRY_DEEPEST_MEMBER);
    }
    ferry_run_description(walk, &holder, args->place);
    return walk->halt == FERRY_RUNNING;
}

bool ferry_declare_embedded(ferry_walk *walk, const ferry_statement_args *args) {
    const ferry_site *site = args->site;
    ferry_finding finding = {.site = site, .type = args->type};
    const ferry_path *path = NULL;
    finding.tag =
        ferry_extent_tag(walk, site->flags, walk->holder->is_input, site->element_alignment);
    finding.tag |= args->type == NULL ? FERRY_OWNS_END : 0U;
    if (!ferry_measure_elements(walk, site, args->count, &finding.size) ||
        !check_embedded(walk, args->place, &finding)) {
        return false;
    }
    if (args->type != NULL && is_being_described(walk, args->type, finding.start)) {
        return true;
    }
    finding.width = finding.size;
    finding.used = finding.size;
    const bool needs_extent = !absorb(walk, &finding);
    if (!walk->is_muted) {
        const bool is_unreported = ferry_is_unreported(walk);
        if (!ferry_announce(walk, &finding, &path) ||
            (is_unreported && needs_extent && !log_embedded(walk, &finding))) {
            return false;
        }
    }
    return args->type == NULL || describe_member(walk, args, &finding, path);
}

/* A value is cut at multiples of 8, so that those of nested members coincide. */
static bool log_hidden(ferry_walk *walk, const ferry_finding *finding, const unsigned char *value) {
    if (finding->kind == FERRY_SLOT_HOST_ONLY) {
        return ferry_emit_slot(walk, finding->place, finding->width, finding->kind, 0, 0);
    }
    for (uint64_t offset = 0; offset < finding->width;) {
        const uint64_t place = finding->place + offset;
        const size_t width = ferry_min(8 - place % 8, finding->width - offset);
        if (!ferry_emit_slot(walk, place, width, finding->kind,
                             value == NULL ? 0 : ferry_load(value + offset, width), 0)) {
            return false;
        }
        offset += width;
    }
    return true;
}

bool ferry_declare_hidden(ferry_walk *walk, const ferry_statement_args *args) {
    const ferry_site *site = args->site;
    const bool has_value =
        site->statement == FERRY_STATEMENT_DEVICE_AS && !ferry_ignores_directions(walk);
    ferry_finding finding = {.site = site,
                             .place = ferry_address_of(args->place),
                             .width = site->element_size,
                             .kind = has_value ? FERRY_SLOT_DEVICE_AS : FERRY_SLOT_HOST_ONLY};
    const unsigned char *value = ferry_bytes_at((uint64_t)args->extra);
    const ferry_path *path = NULL;
    if (walk->images != NULL &&
        !ferry_image_locate(walk, site, args->place, finding.width, &finding.place, &value)) {
        return false;
    }
    return !ferry_is_unreported(walk) ||
           (ferry_announce(walk, &finding, &path) && log_hidden(walk, &finding, value));
}
