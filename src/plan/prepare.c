/* Cuts a plan's zones into jobs, and takes what the jobs need. */
#include "plan/plan.h"

#include "base/error.h"
#include "layout/search/pointers.h"

/* Work is cut by weight: a segment's bytes, and something for its padding and its handling. */
enum { SEGMENT_WEIGHT = 16 };

/* Lighter segments take so much longer to pack than to move that one stage does for a lane. */
enum { LEAST_WEIGHT_FOR_TWO_STAGES = 128 };

enum { FEWEST_DIRECT_ZONES = 3 };

#define WEIGHT_WORTH_A_LANE (256 * FERRY_KIB)
#define WEIGHT_WORTH_A_KERNEL (16 * FERRY_MIB)
/* Heavier jobs save calls to the driver, but the link waits longer for the first. */
#define USUAL_JOB (544 * FERRY_KIB)
#define HEAVIEST_JOB (FERRY_LARGE_STAGE / 16 * 15)
#define WEIGHT_WORTH_HEAVY_JOBS (512 * FERRY_MIB)

typedef struct preparer {
    ferry_move_plan *plan;
    ferry_job zones;   /* all that the spans touch */
    ferry_job weighty; /* from the first of them that has work to the last */
    uint64_t weight;
    uint64_t segments;
    ferry_span readable;
} preparer;

/* The part of the zone from the first byte that the spans have of it to the last. */
static ferry_span spanned_part(const ferry_move_plan *plan, const ferry_zone *zone) {
    const uint64_t end = zone->start + FERRY_ZONE_SIZE;
    const size_t first = ferry_seek_span(plan, zone->start);
    if (first == plan->span_count || plan->spans[first].start >= end) {
        return (ferry_span){0, 0};
    }
    size_t last = ferry_seek_span(plan, end - 1);
    last -= last == plan->span_count || plan->spans[last].start >= end;
    return (ferry_span){ferry_max(plan->spans[first].start, zone->start),
                        ferry_min(plan->spans[last].end, end)};
}

static uint64_t weight_of(const ferry_move_plan *plan, const ferry_zone *zone) {
    uint64_t bytes = zone->totals.bytes;
    if (plan->needs == FERRY_UP || plan->needs == FERRY_DOWN) {
        bytes = plan->needs == FERRY_UP ? zone->totals.up_bytes : zone->totals.down_bytes;
    }
    const ferry_span part = bytes == 0 ? (ferry_span){0, 0} : spanned_part(plan, zone);
    if (part.start == part.end || ferry_is_host_only(zone)) {
        return plan->relocation == FERRY_RELOCATE_NONE ? 0 : zone->record_count;
    }
    return ferry_min(bytes + SEGMENT_WEIGHT * zone->segment_count,
                     part.end - part.start + SEGMENT_WEIGHT);
}

typedef ferry_status part_visitor(preparer *self, ferry_cursor at, ferry_span part);

/* Visits the bytes of a zone that the plan selects. */
static ferry_status visit_parts(preparer *self, ferry_zone *zone, part_visitor *visitor) {
    const ferry_move_plan *plan = self->plan;
    for (size_t i = ferry_seek_span(plan, zone->start);
         i < plan->span_count && plan->spans[i].start < zone->start + FERRY_ZONE_SIZE; i++) {
        const ferry_span span = plan->spans[i];
        for (ferry_cursor at = ferry_seek(plan->layout, ferry_max(span.start, zone->start));
             at.zone == zone && ferry_start(at) < span.end; at = ferry_next(plan->layout, at)) {
            const ferry_span part = {ferry_max(ferry_start(at), span.start),
                                     ferry_min(ferry_end(at), span.end)};
            FERRY_TRY(ferry_selects(plan, at.segment) ? visitor(self, at, part) : FERRY_OK);
        }
    }
    return FERRY_OK;
}

static ferry_status check_part(preparer *self, ferry_cursor at, ferry_span part) {
    (void)at;
    return ferry_check_present(self->plan->mappings, part.start, part.end - part.start,
                               &self->readable);
}

static ferry_status clear_part(preparer *self, ferry_cursor at, ferry_span part) {
    const ferry_move move = {part.start + ferry_shift(at), 0, part.end - part.start, 0};
    return ferry_add_move(&self->plan->zeroes, move) ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

/* Mostly one mapping holds the whole zone, which its first segment tells. */
static ferry_status check_readable(preparer *self, ferry_zone *zone) {
    const uint64_t start = ferry_start((ferry_cursor){zone, zone->segments});
    const uint64_t size = ferry_end((ferry_cursor){zone, ferry_segments_end(zone) - 1}) - start;
    if (zone->segment_count > FERRY_LOOKUP_BATCH && self->plan->spans->start == 0) {
        FERRY_TRY(ferry_host_mappings_update(self->plan->mappings, FERRY_READABLE, start, size,
                                             &self->readable));
    }
    return ferry_span_holds(self->readable, start, size) ? FERRY_OK
                                                         : visit_parts(self, zone, check_part);
}

static ferry_status survey_zones(preparer *self) {
    const ferry_move_plan *plan = self->plan;
    for (size_t i = self->zones.first; i < self->zones.end; i++) {
        ferry_zone *zone = &plan->layout->zones[i];
        const uint64_t weight = weight_of(plan, zone);
        self->weight += weight;
        if (weight != 0) {
            self->segments += zone->segment_count;
            self->weighty.first = self->weighty.end == 0 ? i : self->weighty.first;
            self->weighty.end = i + 1;
        }
        if (!plan->is_downward && ferry_is_host_only(zone)) {
            FERRY_TRY(visit_parts(self, zone, clear_part));
        } else if (!plan->is_downward && plan->mappings != NULL && weight != 0) {
            FERRY_TRY(check_readable(self, zone));
        }
    }
    return FERRY_OK;
}

static bool is_one_array(const ferry_move_plan *plan, const ferry_zone *zone) {
    if (zone->segment_count != 1 || zone->totals.bytes != FERRY_ZONE_SIZE ||
        !ferry_selects(plan, zone->segments) || ferry_has(zone->segments, FERRY_OPAQUE)) {
        return false;
    }
    const size_t span = ferry_seek_span(plan, zone->start);
    const bool is_slot_before =
        zone != plan->layout->zones && zone[-1].slot_count != 0 &&
        ferry_has_pointers_in(plan->layout, (ferry_span){zone->start, zone->start + 1});
    return span < plan->span_count &&
           ferry_span_holds(plan->spans[span], zone->start, FERRY_ZONE_SIZE) &&
           zone->group_count == 0 && zone->slot_count == 0 && !is_slot_before;
}

/* The end of the zones from `first` on that one array without pointers fills. */
static size_t array_end(const preparer *self, size_t first) {
    const ferry_zone *zones = self->plan->layout->zones;
    size_t end = first;
    while (end < self->zones.end && is_one_array(self->plan, &zones[end]) &&
           (end == first || (zones[end - 1].start + FERRY_ZONE_SIZE == zones[end].start &&
                             ferry_has(zones[end].segments, FERRY_JOINED)))) {
        end++;
    }
    return end;
}

static ferry_status is_direct(const preparer *self, ferry_job job, bool *is_so) {
    const ferry_move_plan *plan = self->plan;
    const uint64_t start = plan->layout->zones[job.first].start;
    *is_so = false;
    if (job.end - job.first < FEWEST_DIRECT_ZONES) {
        return FERRY_OK;
    }
    return ferry_device_can_reach(
        plan->use->device, (ferry_span){start, start + (job.end - job.first) * FERRY_ZONE_SIZE},
        plan->is_downward, plan->mappings, is_so);
}

static ferry_status cut_jobs(preparer *self, uint64_t job_weight) {
    ferry_move_plan *plan = self->plan;
    uint64_t weight = UINT64_MAX / 2; /* of the last job */
    size_t asked_until = 0;
    for (size_t i = self->weighty.first; i < self->weighty.end;) {
        ferry_job job = {i, i < asked_until ? i : array_end(self, i), false};
        asked_until = ferry_max(asked_until, job.end);
        FERRY_TRY(is_direct(self, job, &job.is_direct));
        job.end = job.is_direct ? job.end : i + 1;
        const uint64_t more =
            job.is_direct ? job_weight + 1 : weight_of(plan, &plan->layout->zones[i]);
        if (weight + more <= job_weight) {
            plan->jobs.items[plan->jobs.count - 1].end = job.end;
            weight += more;
        } else if (more != 0) {
            if (!FERRY_LIST_ADD(&plan->jobs, job)) {
                return FERRY_E_HOST_MEMORY;
            }
            weight = more;
        }
        i = job.end;
    }
    return FERRY_OK;
}

static ferry_status take_stages(const preparer *self, size_t lanes) {
    ferry_move_plan *plan = self->plan;
    ferry_open_device *device = plan->use->device;
    const bool are_light = self->weight < LEAST_WEIGHT_FOR_TWO_STAGES * self->segments;
    plan->lanes = ferry_allocate_zeroed(lanes * sizeof *plan->lanes);
    if (plan->lanes == NULL) {
        return FERRY_E_HOST_MEMORY;
    }
    while (plan->lane_count < lanes) {
        ferry_stage_fill *fills = plan->lanes[plan->lane_count].fills;
        FERRY_TRY(plan->lane_count == 0
                      ? ferry_device_take_any_stage(device, self->weight > FERRY_SMALL_STAGE,
                                                    &fills[0].stage)
                      : ferry_device_take_stage(device, true, &fills[0].stage));
        if (fills[0].stage == NULL) {
            break;
        }
        plan->lane_count++;
        if (plan->jobs.count > lanes && !are_light) {
            FERRY_TRY(ferry_device_take_stage(device, true, &fills[1].stage));
        }
    }
    return FERRY_OK;
}

/* The copy engines pause between stages, and lose a quarter of the link; a small kernel does not.
 * But it needs room on the device, so callers with streams of their own are spared it. */
static void choose_means(ferry_move_plan *plan, uint64_t weight) {
    const bool is_heavy = weight >= WEIGHT_WORTH_A_KERNEL;
    plan->is_by_kernel =
        is_heavy && plan->lane_count >= FERRY_LANES_WORTH_A_KERNEL && plan->use->stream == NULL;
    /* That kernel reads a stage fastest from the cache, and the copy engines from memory. */
    plan->bypasses_cache = is_heavy && (plan->is_downward || !plan->is_by_kernel);
}

/* A slot of the zone before may end in the first. */
static ferry_status make_room_for_changes(const preparer *self) {
    ferry_move_plan *plan = self->plan;
    const ferry_zone *zones = plan->layout->zones;
    if (!plan->is_downward || self->zones.first == self->zones.end) {
        return FERRY_OK;
    }
    const ferry_zone *last = &zones[self->zones.end - 1];
    plan->first_slot = zones[self->zones.first].slots_before;
    plan->first_slot -= plan->first_slot != 0;
    plan->slot_count = last->slots_before + last->slot_count - plan->first_slot;
    if (plan->slot_count != 0) {
        plan->slot_changes = ferry_allocate_zeroed(plan->slot_count * sizeof *plan->slot_changes);
    }
    return plan->slot_count != 0 && plan->slot_changes == NULL ? FERRY_E_HOST_MEMORY : FERRY_OK;
}

ferry_status ferry_prepare(ferry_move_plan *plan, ferry_device_use *use) {
    preparer self = {.plan = plan};
    plan->use = use;
    if (plan->span_count != 0) {
        const uint64_t end = plan->spans[plan->span_count - 1].end;
        self.zones.first = ferry_seek_zone(plan->layout, plan->spans->start);
        self.zones.end = ferry_seek_zone(plan->layout, ferry_align_up(end, FERRY_ZONE_SIZE));
    }
    FERRY_TRY(survey_zones(&self));
    const uint64_t most = ferry_min(use->threads, FERRY_MOST_LANES);
    const uint64_t lanes = ferry_max(1, ferry_min(most, self.weight / WEIGHT_WORTH_A_LANE));
    const uint64_t heaviest = self.weight < WEIGHT_WORTH_HEAVY_JOBS ? USUAL_JOB : HEAVIEST_JOB;
    FERRY_TRY(cut_jobs(
        &self, ferry_min(ferry_max(self.weight / (2 * lanes), FERRY_ZONE_SIZE / 2), heaviest)));
    if (plan->jobs.count + plan->copies.count + plan->zeroes.count + plan->plain_sends.count +
            plan->patches.count ==
        0) {
        return FERRY_OK;
    }
    FERRY_TRY(make_room_for_changes(&self));
    FERRY_TRY(take_stages(&self, ferry_max(1, ferry_min(lanes, plan->jobs.count))));
    choose_means(plan, self.weight);
    return FERRY_OK;
}
