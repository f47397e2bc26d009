/* The statements about one pointer. */
#include "walk/image.h"
#include "walk/reach.h"
#include "walk/report.h"
#include "walk/statements.h"

#include <inttypes.h>

bool ferry_is_annex(const ferry_walk *walk, const ferry_finding *finding) {
    const unsigned flags = finding->site->flags;
    return (flags & FERRY_SCRATCH) != 0 ||
           ((flags & FERRY_OUT) != 0 && finding->value == 0 && finding->size != 0 &&
            walk->images == NULL && !ferry_ignores_directions(walk));
}

bool ferry_declare_annex(ferry_walk *walk, ferry_finding *finding, ferry_annex annex) {
    const bool is_scratch = (finding->site->flags & FERRY_SCRATCH) != 0;
    if (ferry_ignores_directions(walk)) {
        finding->kind = FERRY_SLOT_BLANK;
        finding->value = 0;
        return ferry_report_pointer(walk, finding);
    }
    finding->kind = is_scratch ? FERRY_SLOT_SCRATCH : FERRY_SLOT_OUTPUT;
    finding->tag &= is_scratch ? FERRY_ALIGNMENT_MASK : FERRY_TAG_MASK;
    finding->start = 0;
    finding->used = finding->size;
    annex.place = finding->place;
    annex.kind = finding->kind;
    annex.tag = finding->tag;
    if (finding->size == 0) {
        annex = (ferry_annex){annex.place, annex.kind, annex.tag, .rows = 1, .row_size = 1};
    }
    const bool needs_memory = walk->images == NULL && (finding->size != 0 || finding->value != 0);
    return ferry_check_limit(walk, finding->site, finding->size) &&
           ferry_report_pointer(walk, finding) &&
           (!needs_memory || ferry_report_annex(walk, &annex));
}

static bool measure_vector(ferry_walk *walk, const ferry_request *request, ferry_finding *finding) {
    if (request->extra > request->count) {
        return ferry_refuse(walk, request->site, FERRY_E_LENGTH,
                            "the size, %" PRId64 ", is above the capacity, %" PRId64,
                            request->extra, request->count);
    }
    return ferry_measure_elements(walk, request->site, request->extra, &finding->used);
}

/* Sets where the target starts, and how large it is. */
static bool measure_target(ferry_walk *walk, const ferry_request *request, ferry_finding *finding) {
    const ferry_site *site = request->site;
    const int64_t count = site->statement == FERRY_STATEMENT_STRING ? 1 : request->count;
    int64_t shift = 0;
    if (!ferry_measure_elements(walk, site, count, &finding->size)) {
        return false;
    }
    finding->used = finding->size;
    if (site->statement == FERRY_STATEMENT_VECTOR && !measure_vector(walk, request, finding)) {
        return false;
    }
    if (site->statement == FERRY_STATEMENT_ARRAY_FROM &&
        __builtin_mul_overflow(request->extra, (int64_t)site->element_size, &shift)) {
        return ferry_refuse(walk, site, FERRY_E_LENGTH,
                            "the first index, %" PRId64 ", overflows the address space",
                            request->extra);
    }
    const uint64_t distance =
        site->statement == FERRY_STATEMENT_INSIDE ? 0 - (uint64_t)request->extra : (uint64_t)shift;
    finding->start = finding->value + distance;
    finding->anchor = 0 - distance < finding->size ? 0 : distance;
    return true;
}

bool ferry_declare_target(ferry_walk *walk, const ferry_request *request) {
    const ferry_site *site = request->site;
    ferry_finding finding = {.site = site, .type = request->type};
    if (!ferry_read_pointer(walk, request->place, &finding)) {
        return false;
    }
    /* NULL stays NULL whatever the count, unless the count says how much to allocate. */
    const bool is_null = finding.value == 0 && (site->flags & (FERRY_OUT | FERRY_SCRATCH)) == 0;
    if (!is_null && !measure_target(walk, request, &finding)) {
        return false;
    }
    finding.tag =
        ferry_extent_tag(walk, site->flags, walk->holder->inward, site->element_alignment);
    if (ferry_is_annex(walk, &finding)) {
        return ferry_declare_annex(walk, &finding,
                                   (ferry_annex){.rows = 1, .row_size = finding.size});
    }
    if (!ferry_show_null(walk, request->place, &finding)) {
        return false;
    }
    if (finding.value == 0 || (finding.start == 0 && site->statement == FERRY_STATEMENT_INSIDE)) {
        /* A NULL that carries tag bits keeps them, as an empty pointer does. */
        finding = (ferry_finding){site,
                                  NULL,
                                  finding.place,
                                  finding.width,
                                  finding.value == 0 ? FERRY_SLOT_POINTER : FERRY_SLOT_EMPTY,
                                  .value = finding.value};
    } else if (finding.size == 0 ? !ferry_reach_nothing(walk, &finding)
                                 : !ferry_reach_target(walk, request->place, &finding)) {
        return false;
    }
    return site->statement == FERRY_STATEMENT_PEEK || ferry_report_pointer(walk, &finding);
}

static bool tie_to_base(ferry_walk *walk, const ferry_request *request, ferry_finding *finding) {
    const void *base_place = ferry_bytes_at((uint64_t)request->extra);
    ferry_finding base = {.site = request->site};
    if (!ferry_read_pointer(walk, base_place, &base)) {
        return false;
    }
    finding->anchor = base.place;
    return walk->images == NULL || finding->value == 0 ||
           ferry_image_patch(walk, request->place,
                             ferry_load(base_place, sizeof(void *)) + finding->value - base.value);
}

bool ferry_declare_link(ferry_walk *walk, const ferry_request *request) {
    const ferry_site *site = request->site;
    ferry_finding finding = {.site = site, .kind = FERRY_SLOT_KEEP};
    if (!ferry_read_pointer(walk, request->place, &finding)) {
        return false;
    }
    if (site->statement == FERRY_STATEMENT_REFERENCE) {
        finding.kind = site->flags & FERRY_OR_NULL ? FERRY_SLOT_OPTIONAL : FERRY_SLOT_REFERENCE;
    } else if (site->statement == FERRY_STATEMENT_RELATIVE) {
        finding.kind = FERRY_SLOT_RELATIVE;
        if (!tie_to_base(walk, request, &finding)) {
            return false;
        }
    }
    return ferry_report_pointer(walk, &finding);
}
