/* The statements about bytes that lie within what is already there. */
#include "walk/image.h"
#include "walk/loop.h"
#include "walk/reach.h"
#include "walk/report.h"
#include "walk/statements.h"

static bool is_being_described(const ferry_walk *walk, const ferry_type *type, uint64_t address) {
    for (const ferry_holder *holder = walk->holder; holder != NULL; holder = holder->outer) {
        if (holder->type == type && holder->address == address) {
            return true;
        }
    }
    return false;
}

static bool reach_embedded(ferry_walk *walk, const void *place, ferry_finding *finding) {
    if (walk->images != NULL) {
        return ferry_image_embed(walk, place, finding);
    }
    const ferry_span object = {walk->task.address, walk->object_end};
    finding->place = ferry_address_of(place);
    finding->start = finding->place;
    finding->tag |= FERRY_JOINED;
    return walk->is_muted || finding->size == 0 ||
           ferry_span_holds(object, finding->start, finding->size) ||
           (ferry_reach_further(walk, finding->site, finding->start, finding->size) &&
            ferry_check_limit(walk, finding->site, finding->size));
}

/* True if the extent of the object that is being described covers the finding, or can grow to. */
static bool absorb(ferry_walk *walk, const ferry_finding *finding) {
    const uint64_t end = finding->start + finding->size;
    const bool is_inward = (finding->tag & FERRY_DOWN) == 0;
    /* A member right behind the object may be an element of an array that only touches it. */
    const uint64_t last_start = walk->object_end - (finding->type == NULL ? 0 : 1);
    if (finding->start < walk->task.address || finding->start > last_start ||
        (walk->task.inward && !is_inward) ||
        finding->site->element_alignment > ferry_max(16, walk->task.type->alignment)) {
        return false;
    }
    if (walk->task.kind == FERRY_TASK_OBJECT && walk->task.inward == is_inward) {
        walk->object_end = ferry_max(walk->object_end, end);
    }
    return end <= walk->object_end;
}

/* Where pieces become host blocks, a tail gets a knot across its start: an array that starts there
 * too may sort before it, and would open a piece of its own. */
static bool log_embedded(ferry_walk *walk, const ferry_finding *finding) {
    const bool needs_knot = finding->type == NULL && finding->size != 0 &&
                            (finding->tag & FERRY_JOINED) != 0 &&
                            (walk->images != NULL || walk->route->purpose == FERRY_TO_DESTROY);
    return ferry_log_extent(walk, finding->start, finding->size, finding->tag, finding->bytes) &&
           (!needs_knot || ferry_log_extent(walk, finding->start - 1, 2, FERRY_JOINED, NULL));
}

static bool describe_member(ferry_walk *walk, const ferry_request *request,
                            const ferry_finding *finding, const ferry_trail *trail) {
    const ferry_holder *outer = walk->holder;
    const ferry_holder holder = {outer,
                                 request->type,
                                 finding->start,
                                 trail,
                                 walk->loop_depth,
                                 outer->depth + 1,
                                 (finding->tag & FERRY_DOWN) == 0};
    if (holder.depth > FERRY_DEEPEST_MEMBER) {
        return ferry_refuse(walk, request->site, FERRY_E_LIMIT,
                            "FERRY_MEMBER is nested more than %d deep", FERRY_DEEPEST_MEMBER);
    }
    ferry_run_description(walk, &holder, request->place);
    return walk->halt == FERRY_RUNNING;
}

bool ferry_declare_embedded(ferry_walk *walk, const ferry_request *request) {
    const ferry_site *site = request->site;
    ferry_finding finding = {.site = site, .type = request->type};
    const ferry_trail *trail = NULL;
    finding.tag =
        ferry_extent_tag(walk, site->flags, walk->holder->inward, site->element_alignment);
    if (!ferry_measure_elements(walk, site, request->count, &finding.size) ||
        !reach_embedded(walk, request->place, &finding)) {
        return false;
    }
    if (request->type != NULL && is_being_described(walk, request->type, finding.start)) {
        return true;
    }
    finding.width = finding.size;
    finding.used = finding.size;
    if (!walk->is_muted) {
        const bool needs_extent = !absorb(walk, &finding);
        const bool is_news = ferry_is_news(walk);
        if (!ferry_announce(walk, &finding, &trail) ||
            (is_news && needs_extent && !log_embedded(walk, &finding))) {
            return false;
        }
    }
    return request->type == NULL || describe_member(walk, request, &finding, trail);
}

/* Slots are cut at multiples of 8, so that those of nested members coincide. */
static bool log_hidden(ferry_walk *walk, const ferry_finding *finding, const unsigned char *value) {
    for (uint64_t offset = 0; offset < finding->width;) {
        const uint64_t place = finding->place + offset;
        const size_t width = ferry_min(8 - place % 8, finding->width - offset);
        if (!ferry_log_slot(walk, place, ferry_slot_tag(finding->kind, width),
                            value == NULL ? 0 : ferry_load(value + offset, width), 0)) {
            return false;
        }
        offset += width;
    }
    return true;
}

bool ferry_declare_hidden(ferry_walk *walk, const ferry_request *request) {
    const ferry_site *site = request->site;
    const bool has_value =
        site->statement == FERRY_STATEMENT_DEVICE_AS && !ferry_ignores_directions(walk);
    ferry_finding finding = {.site = site,
                             .place = ferry_address_of(request->place),
                             .width = site->element_size,
                             .kind = has_value ? FERRY_SLOT_VALUE : FERRY_SLOT_BLANK};
    const unsigned char *value = ferry_bytes_at((uint64_t)request->extra);
    const ferry_trail *trail = NULL;
    if (walk->images != NULL &&
        !ferry_image_locate(walk, site, request->place, finding.width, &finding.place, &value)) {
        return false;
    }
    return !ferry_is_news(walk) || (ferry_announce(walk, &finding, &trail) &&
                                    log_hidden(walk, &finding, has_value ? value : NULL));
}
