#include "transfer/mirror.h"

#include "base/error.h"
#include "base/memory.h"
#include "layout/place.h"
#include "transfer/mover.h"

/* Each miss fetches twice as many pages around it as the one before, up to this many. */
enum { MOST_PAGES_AHEAD = 64, FIRST_STRING_GUESS = 256 };

struct ferry_mirror {
    ferry_link *link;
    ferry_span span;
    void *memory;
    unsigned char *bytes;
    pthread_mutex_t lock; /* for fetching */
    size_t pages_ahead;
    size_t page_count;
    atomic_bool is_present[];
};

ferry_mirror *ferry_mirror_create(ferry_link *link, ferry_span span) {
    const size_t pages = ferry_divide_up(span.end - span.start, FERRY_MIRROR_PAGE);
    ferry_mirror *mirror = ferry_allocate_zeroed(sizeof *mirror + pages * sizeof(atomic_bool));
    void *memory = mirror ? ferry_allocate(span.end - span.start + FERRY_BLOCK_ALIGNMENT) : NULL;
    if (memory == NULL) {
        ferry_release(mirror);
        return NULL;
    }
    const uint64_t bytes =
        ferry_align_like(ferry_address_of(memory), span.start, FERRY_BLOCK_ALIGNMENT);
    *mirror = (ferry_mirror){link, span, memory, ferry_bytes_at(bytes), PTHREAD_MUTEX_INITIALIZER,
                             1,    pages};
    return mirror;
}

void ferry_mirror_free(ferry_mirror *mirror) {
    ferry_release(mirror->memory);
    ferry_release(mirror);
}

static size_t first_missing(const ferry_mirror *mirror, size_t page, size_t end) {
    while (page < end && atomic_load_explicit(&mirror->is_present[page], memory_order_acquire)) {
        page++;
    }
    return page;
}

static ferry_status fetch_pages(ferry_mirror *mirror, size_t page, size_t end) {
    const size_t ahead = mirror->pages_ahead;
    if (first_missing(mirror, page, end) == end) {
        return FERRY_OK;
    }
    mirror->pages_ahead = ferry_min(2 * ahead, MOST_PAGES_AHEAD);
    end = ferry_min(ferry_align_up(end, ahead), mirror->page_count);
    for (page = first_missing(mirror, page / ahead * ahead, end); page < end;
         page = first_missing(mirror, page, end)) {
        size_t last = page;
        while (last < end && !mirror->is_present[last]) {
            last++;
        }
        const uint64_t offset = page * FERRY_MIRROR_PAGE;
        const uint64_t stop =
            ferry_min(last * FERRY_MIRROR_PAGE, mirror->span.end - mirror->span.start);
        FERRY_TRY(ferry_read_device(mirror->link, mirror->span.start + offset, stop - offset,
                                    mirror->bytes + offset));
        for (; page < last; page++) {
            mirror->is_present[page] = true;
        }
    }
    return FERRY_OK;
}

static ferry_status need(ferry_mirror *mirror, uint64_t offset, uint64_t size) {
    const size_t end = ferry_divide_up(offset + size, FERRY_MIRROR_PAGE);
    const size_t page = first_missing(mirror, offset / FERRY_MIRROR_PAGE, end);
    if (page == end) {
        return FERRY_OK;
    }
    pthread_mutex_lock(&mirror->lock);
    const ferry_status status = fetch_pages(mirror, page, end);
    pthread_mutex_unlock(&mirror->lock);
    return status;
}

ferry_status ferry_mirror_view(ferry_mirror *mirror, const ferry_wish *wish, ferry_view *view) {
    const uint64_t offset = wish->address - mirror->span.start;
    const uint64_t limit = mirror->span.end - wish->address;
    view->bytes = mirror->bytes + offset;
    view->size = wish->is_string ? 0 : wish->size;
    for (uint64_t size = 0; view->size == 0 && size < limit;) {
        size = ferry_min(limit, 2 * size + FIRST_STRING_GUESS);
        FERRY_TRY(need(mirror, offset, size));
        view->size = ferry_string_size(view->bytes, wish->size, size);
    }
    return need(mirror, offset, view->size);
}
