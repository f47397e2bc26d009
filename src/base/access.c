#include "base/access.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linux 5.14 added these. An older kernel refuses them, which only sends us to the map. */
enum { POPULATE_READ = 22, POPULATE_WRITE = 23 };

/* PROCMAP_QUERY of <linux/fs.h>, from Linux 6.11 on. An older kernel refuses that too. */
typedef struct mapping_query {
    uint64_t size;
    uint64_t query_flags;
    uint64_t address;
    uint64_t start;
    uint64_t end;
    uint64_t flags;
    uint64_t unused[7];
} mapping_query;

enum { QUERY_READABLE = 1, QUERY_WRITABLE = 2 };
#define QUERY_MAPPING _IOWR('f', 17, mapping_query)

/* Beyond these, asking about a mapping is cheaper than asking about pages. */
enum { MOST_PROBES = 8, LARGEST_PROBE = 256 << 10 };

static bool probe(ferry_access *access, ferry_permission permission, uint64_t address,
                  uint64_t size, ferry_span *span) {
    if (size > LARGEST_PROBE || access->probes >= MOST_PROBES) {
        return false;
    }
    access->probes++;
    const uint64_t page = (uint64_t)getpagesize();
    span->start = address & ~(page - 1);
    span->end = ferry_align_up(address + ferry_max(size, 1), page);
    const int advice = permission == FERRY_READABLE ? POPULATE_READ : POPULATE_WRITE;
    return madvise(ferry_bytes_at(span->start), span->end - span->start, advice) == 0;
}

static const ferry_mapping *find_mapping(const ferry_access *access, uint64_t address) {
    const unsigned count = access->mapping_count;
    for (unsigned i = 0; i < count; i++) {
        if (ferry_span_holds(access->mappings[i].span, address, 1)) {
            return &access->mappings[i];
        }
    }
    return NULL;
}

static void query_mapping(ferry_access *access, uint64_t address) {
    mapping_query query = {.size = sizeof query, .address = address};
    const int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return;
    }
    if (ioctl(file, QUERY_MAPPING, &query) == 0 && (query.flags & QUERY_READABLE) != 0) {
        access->mappings[access->mapping_count] =
            (ferry_mapping){{query.start, ferry_min(query.end, FERRY_ADDRESS_END)},
                            (query.flags & QUERY_WRITABLE) != 0};
        access->mapping_count++;
    }
    (void)close(file);
}

static bool look_in_mapping(ferry_access *access, ferry_permission permission, uint64_t address,
                            uint64_t size, ferry_span *span) {
    const ferry_mapping *mapping = find_mapping(access, address);
    if (mapping == NULL) {
        pthread_mutex_lock(&access->lock);
        if (find_mapping(access, address) == NULL && access->mapping_count < FERRY_MOST_QUERIES) {
            query_mapping(access, address);
        }
        pthread_mutex_unlock(&access->lock);
        mapping = find_mapping(access, address);
    }
    if (mapping == NULL || (permission == FERRY_WRITABLE && !mapping->is_writable)) {
        return false;
    }
    *span = mapping->span;
    return ferry_span_holds(*span, address, size);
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
        if (address < FERRY_ADDRESS_END && permission != FERRY_RESERVED &&
            (probe(access, permission, address, size, &probed) ||
             look_in_mapping(access, permission, address, size, &probed))) {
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
