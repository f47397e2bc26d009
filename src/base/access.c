#include "base/access.h"

#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linux 5.14 added these. An older kernel refuses them, which only sends us to the map. */
enum { POPULATE_READ = 22, POPULATE_WRITE = 23 };

/* Beyond these, reading the whole map once is cheaper than asking about pages. */
enum { MOST_PROBES = 48, LARGEST_PROBE = 256 << 10 };

static bool probe(ferry_access *access, ferry_permission permission, uint64_t address,
                  uint64_t size, ferry_span *span) {
    if (permission == FERRY_RESERVED || size > LARGEST_PROBE || access->probes++ >= MOST_PROBES) {
        return false;
    }
    const uint64_t page = (uint64_t)getpagesize();
    span->start = address & ~(page - 1);
    span->end = ferry_align_up(address + ferry_max(size, 1), page);
    const int advice = permission == FERRY_READABLE ? POPULATE_READ : POPULATE_WRITE;
    return madvise(ferry_bytes_at(span->start), span->end - span->start, advice) == 0;
}

static bool add_span(ferry_spans *spans, ferry_span span) {
    if (spans->count != 0 && spans->items[spans->count - 1].end >= span.start) {
        ferry_span *last = &spans->items[spans->count - 1];
        last->end = ferry_max(last->end, span.end);
        return true;
    }
    return FERRY_LIST_ADD(spans, span);
}

/* A line starts like "55d0c0a00000-55d0c0a21000 rw-p". */
static bool add_mapping(ferry_access *access, const char *line) {
    char *rest = NULL;
    ferry_span span;
    span.start = strtoull(line, &rest, 16);
    span.end = ferry_min(strtoull(rest + 1, &rest, 16), FERRY_ADDRESS_END);
    if (span.start >= span.end) {
        return true;
    }
    if (rest[1] != 'r') {
        return add_span(&access->spans[FERRY_RESERVED], span);
    }
    return add_span(&access->spans[FERRY_READABLE], span) &&
           (rest[2] != 'w' || add_span(&access->spans[FERRY_WRITABLE], span));
}

static ferry_status map_is_unreadable(void) {
    return ferry_fail(errno == ENOMEM ? FERRY_E_HOST_MEMORY : FERRY_E_UNSUPPORTED,
                      "cannot read /proc/self/maps to check pointers: %s", strerror(errno));
}

static ferry_status read_map(ferry_access *access) {
    FILE *file = fopen("/proc/self/maps", "re");
    if (file == NULL) {
        return map_is_unreadable();
    }
    for (int i = 0; i < FERRY_PERMISSIONS; i++) {
        access->spans[i].count = 0;
    }
    ferry_status status = FERRY_OK;
    char line[256];
    bool starts_line = true;
    while (status == FERRY_OK && fgets(line, sizeof line, file) != NULL) {
        if (starts_line && !add_mapping(access, line)) {
            status = FERRY_E_HOST_MEMORY;
        }
        starts_line = strchr(line, '\n') != NULL;
    }
    if (ferror(file)) {
        status = map_is_unreadable();
    }
    (void)fclose(file);
    return status;
}

static ferry_status need_map(ferry_access *access) {
    ferry_status status = FERRY_OK;
    pthread_mutex_lock(&access->lock);
    if (!access->has_map) {
        status = read_map(access);
        access->has_map = status == FERRY_OK;
    }
    pthread_mutex_unlock(&access->lock);
    return status;
}

static ferry_span search(const ferry_spans *spans, uint64_t address) {
    size_t low = 0;
    size_t high = spans->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (spans->items[middle].end <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const bool found = low < spans->count && spans->items[low].start <= address;
    return found ? spans->items[low] : (ferry_span){0, 0};
}

ferry_status ferry_access_find(ferry_access *access, ferry_permission permission, uint64_t address,
                               uint64_t size, ferry_span *span) {
    if (!access->has_map) {
        ferry_span probed;
        if (address < FERRY_ADDRESS_END && probe(access, permission, address, size, &probed)) {
            *span = probed;
            return FERRY_OK;
        }
        FERRY_TRY(need_map(access));
    }
    *span = search(&access->spans[permission], address);
    return FERRY_OK;
}

void ferry_access_free(ferry_access *access) {
    for (int i = 0; i < FERRY_PERMISSIONS; i++) {
        FERRY_LIST_FREE(&access->spans[i]);
    }
}
