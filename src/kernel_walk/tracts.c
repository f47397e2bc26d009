/* Which addresses get a tract. Descriptions read arrays in one piece, so each extent has to lie in
 * one. A tract therefore takes a wide margin, of which only the zones in use are ever touched. */
#include "kernel_walk/walker.h"

/* The driver hands out device address space in pages of this size, each for one purpose. */
#define DEVICE_PAGE (2 * FERRY_MIB)

/* Each costs some round trips, which the host's batches of reads would not. */
enum { MOST_ALLOCATIONS = 16 };

static size_t tract_rank(const ferry_kernel_walker *self, uint64_t address) {
    size_t low = 0;
    for (size_t high = self->marking.tract_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const bool is_before = self->tracts[middle].shared.end <= address;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low;
}

ferry_tract *ferry_tract_at(ferry_kernel_walker *self, uint64_t address) {
    const size_t rank = tract_rank(self, address);
    const bool is_inside =
        rank < self->marking.tract_count && self->tracts[rank].shared.start <= address;
    return is_inside ? &self->tracts[rank] : NULL;
}

/* A page beyond the replica lets a description read a little too far, as it could on the host. */
static ferry_status add_tract(ferry_kernel_walker *self, ferry_span span, bool is_listed) {
    ferry_tract tract = {.shared = {.start = span.start, .end = span.end}, .is_listed = is_listed};
    const bool has_replica = self->params->side == FERRY_SIDE_HOST_;
    const size_t zones = ferry_zones_of(&tract);
    const uint64_t tables = ferry_align_up(zones * sizeof(uint64_t), FERRY_BLOCK_ALIGNMENT);
    const uint64_t replica =
        ferry_align_up(tables + zones * self->marking.table_size, FERRY_BLOCK_ALIGNMENT);
    const uint64_t size = replica + (has_replica ? span.end - span.start + FERRY_PAGE_SIZE_ : 0);
    if (self->marking.tract_count == FERRY_MOST_TRACTS) {
        return ferry_leave_to_host(self, "the structure lies in too many places");
    }
    FERRY_TRY(ferry_block_allocate(self->use, size, FERRY_BLOCK_ALIGNMENT, NULL, &tract.block));
    tract.pages = ferry_allocate_zeroed(zones * (sizeof *tract.pages + sizeof *tract.is_wanted));
    if (tract.pages == NULL) {
        ferry_block_release(self->use, &tract.block);
        return FERRY_E_HOST_MEMORY;
    }
    tract.is_wanted = (bool *)(tract.pages + zones);
    tract.has_new_pages = true;
    tract.shared.pages = tract.block->span.start;
    tract.shared.tables = tract.block->span.start + tables;
    tract.shared.shift = has_replica ? tract.block->span.start + replica - span.start : 0;
    const size_t rank = tract_rank(self, span.start);
    memmove(self->tracts + rank + 1, self->tracts + rank,
            (self->marking.tract_count++ - rank) * sizeof tract);
    self->tracts[rank] = tract;
    return FERRY_OK;
}

/* It ends where a zone does, as the next tract may start there and two cannot share a zone. */
static ferry_span with_margin(const ferry_kernel_walker *self, ferry_span span, ferry_span limits) {
    const uint64_t start = ferry_zone_start(span.start - ferry_min(span.start, self->margin));
    const uint64_t end = ferry_align_up(span.end + self->margin, FERRY_ZONE_SIZE);
    return (ferry_span){ferry_max(limits.start, start), ferry_min(limits.end, end)};
}

static ferry_status find_host_bounds(ferry_kernel_walker *self, ferry_span span,
                                     ferry_span *bounds) {
    ferry_span mapping;
    FERRY_TRY(ferry_host_mappings_find_whole(self->params->walk->mappings, FERRY_READABLE,
                                             span.start, span.end - span.start, &mapping));
    if (!ferry_span_holds(mapping, span.start, span.end - span.start)) {
        return ferry_check_refusal(self, FERRY_REFUSE_FAULT_);
    }
    mapping = with_margin(self, span, mapping);
    *bounds =
        (ferry_span){ferry_zone_start(mapping.start), ferry_align_up(mapping.end, FERRY_ZONE_SIZE)};
    return FERRY_OK;
}

static bool is_unknown(const ferry_kernel_walker *self, uint64_t address) {
    const ferry_open_device *device = self->use->device;
    return device->backend->locate(device->handle, address).kind == FERRY_REGION_UNKNOWN;
}

/* As for the host's reads, the kernels' heap is what is reserved and unknown to the driver. */
static ferry_status find_device_bounds(ferry_kernel_walker *self, ferry_span span,
                                       ferry_span *bounds, bool *is_heap) {
    const ferry_open_device *device = self->use->device;
    const ferry_region region = device->backend->locate(device->handle, span.start);
    ferry_span limits = {0, 0};
    *is_heap = region.kind == FERRY_REGION_UNKNOWN || region.kind == FERRY_REGION_OPAQUE;
    if (region.kind == FERRY_REGION_DEVICE) {
        *bounds = with_margin(self, span, (ferry_span){region.start, region.start + region.size});
        return self->marking.tract_count < MOST_ALLOCATIONS
                   ? FERRY_OK
                   : ferry_leave_to_host(self, "the structure lies in too many allocations");
    }
    FERRY_TRY(*is_heap ? ferry_host_mappings_find(self->params->walk->mappings, FERRY_RESERVED,
                                                  span.start, 1, &limits)
                       : FERRY_OK);
    if (limits.end == 0) {
        return ferry_check_refusal(self, FERRY_REFUSE_FAULT_);
    }
    limits = with_margin(self, span, limits);
    *bounds = limits;
    self->result->is_heap_exact |= region.kind == FERRY_REGION_OPAQUE;
    if (region.kind == FERRY_REGION_UNKNOWN) {
        uint64_t start = span.start / DEVICE_PAGE * DEVICE_PAGE;
        uint64_t end = start + DEVICE_PAGE;
        while (start > limits.start && is_unknown(self, start - DEVICE_PAGE)) {
            start -= DEVICE_PAGE;
        }
        while (end < limits.end && is_unknown(self, end)) {
            end += DEVICE_PAGE;
        }
        *bounds = (ferry_span){ferry_max(start, limits.start), ferry_min(end, limits.end)};
    }
    return FERRY_OK;
}

static ferry_status retry_with(ferry_kernel_walker *self, ferry_span span) {
    if (self->params->side == FERRY_SIDE_HOST_ && !FERRY_LIST_ADD(&self->first_spans, span)) {
        return FERRY_E_HOST_MEMORY;
    }
    self->margin *= 4;
    self->should_retry = true;
    return ferry_leave_to_host(self, "the structure is spread too widely");
}

ferry_status ferry_need_tract(ferry_kernel_walker *self, ferry_span span) {
    const ferry_tract *known = ferry_tract_at(self, span.start);
    const size_t rank = tract_rank(self, span.start);
    ferry_span bounds = {0, 0};
    bool is_listed = true;
    if (known != NULL && span.end <= known->shared.end) {
        return FERRY_OK;
    }
    if (self->params->side == FERRY_SIDE_COPY_) {
        return ferry_leave_to_host(self, "a pointer or a length leads out of the copy");
    }
    FERRY_TRY(self->params->side == FERRY_SIDE_HOST_
                  ? find_host_bounds(self, span, &bounds)
                  : find_device_bounds(self, span, &bounds, &is_listed));
    if (span.end > bounds.end) {
        return ferry_check_refusal(self, FERRY_REFUSE_FAULT_);
    }
    if (rank != 0) {
        bounds.start = ferry_max(bounds.start, self->tracts[rank - 1].shared.end);
    }
    if (rank != self->marking.tract_count) {
        bounds.end = ferry_min(bounds.end, self->tracts[rank].shared.start);
    }
    return span.end <= bounds.end ? add_tract(self, bounds, is_listed) : retry_with(self, span);
}

static ferry_status create_host_tracts(ferry_kernel_walker *self, ferry_spans *all_bounds) {
    for (size_t i = 0; i < self->first_spans.count; i++) {
        ferry_span bounds = {0, 0};
        FERRY_TRY(find_host_bounds(self, self->first_spans.items[i], &bounds));
        if (!FERRY_LIST_ADD(all_bounds, bounds)) {
            return FERRY_E_HOST_MEMORY;
        }
    }
    ferry_spans_unite(all_bounds);
    for (size_t i = 0; i < all_bounds->count; i++) {
        FERRY_TRY(add_tract(self, all_bounds->items[i], true));
    }
    return FERRY_OK;
}

ferry_status ferry_create_first_tracts(ferry_kernel_walker *self) {
    ferry_status status = FERRY_OK;
    if (self->params->side == FERRY_SIDE_HOST_) {
        ferry_spans all_bounds = {0};
        status = create_host_tracts(self, &all_bounds);
        FERRY_LIST_FREE(&all_bounds);
        return status;
    }
    for (size_t i = 0; i < self->first_spans.count && status == FERRY_OK; i++) {
        const ferry_span span = self->first_spans.items[i];
        status = self->params->side == FERRY_SIDE_COPY_ ? add_tract(self, span, true)
                                                        : ferry_need_tract(self, span);
    }
    return status;
}

void ferry_release_tracts(ferry_kernel_walker *self) {
    for (; self->marking.tract_count != 0; self->marking.tract_count--) {
        ferry_tract *tract = &self->tracts[self->marking.tract_count - 1];
        ferry_block_release(self->use, &tract->block);
        ferry_release(tract->pages);
    }
    self->wanted.count = 0;
    self->zone_count = 0;
}
