#include "base/mappings/host_mappings.h"

#include "base/error.h"
#include "base/mappings/mapped_file.h"
#include "base/mappings/proc.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* PROCMAP_QUERY of <linux/fs.h>, from Linux 6.11 on. An older kernel refuses it. */
typedef struct mapping_query {
    uint64_t size;
    uint64_t query_flags;
    uint64_t address;
    uint64_t start;
    uint64_t end;
    uint64_t flags;
    uint64_t unused[4];
    uint32_t name_size;
    uint32_t build_id_size;
    uint64_t name;
    uint64_t build_id;
} mapping_query;

enum { QUERY_READABLE = 1, QUERY_WRITABLE = 2 };

/* The request of an ioctl is an unsigned long in glibc, and an int in musl. */
#ifdef __GLIBC__
#define QUERY_MAPPING _IOWR('f', 17, mapping_query)
#else
#define QUERY_MAPPING ((int)_IOWR('f', 17, mapping_query))
#endif

/* Beyond this, or FERRY_MOST_PROBES, asking about a mapping is cheaper than asking about pages. */
enum { LARGEST_PROBE = 256 << 10 };

/* A sample and the walk after it ask about the same pages. */
static bool was_probed(const ferry_host_mappings *mappings, ferry_permission permission,
                       ferry_span span) {
    for (size_t i = 0; i < FERRY_MOST_PROBES; i++) {
        const ferry_probed *known = &mappings->probed[i];
        if (known->is_set && known->permission == permission &&
            ferry_span_holds(known->span, span.start, span.end - span.start)) {
            return true;
        }
    }
    return false;
}

static bool probe(ferry_host_mappings *mappings, ferry_permission permission, uint64_t address,
                  uint64_t size, ferry_span *span) {
    if (size > LARGEST_PROBE || mappings->probes >= FERRY_MOST_PROBES) {
        return false;
    }
    const unsigned index = mappings->probes++;
    const uint64_t page = (uint64_t)getpagesize();
    span->start = address & ~(page - 1);
    span->end = ferry_align_up(address + ferry_max(size, 1), page);
    const int advice = permission == FERRY_READABLE ? FERRY_POPULATE_READ : FERRY_POPULATE_WRITE;
    const bool is_good = was_probed(mappings, permission, *span) ||
                         madvise(ferry_bytes_at(span->start), span->end - span->start, advice) == 0;
    if (is_good && index < FERRY_MOST_PROBES) {
        mappings->probed[index].span = *span;
        mappings->probed[index].permission = permission;
        mappings->probed[index].is_set = true;
    }
    return is_good;
}

static const ferry_mapping *find_mapping(const ferry_host_mappings *mappings, uint64_t address) {
    const unsigned count = mappings->mapping_count;
    for (unsigned i = 0; i < count; i++) {
        if (ferry_span_holds(mappings->mappings[i].span, address, 1)) {
            return &mappings->mappings[i];
        }
    }
    return NULL;
}

static void query_mapping(ferry_host_mappings *mappings, uint64_t address) {
    char name[512] = ""; /* a longer one fails the query, which only sends us to the map */
    mapping_query query = {.size = sizeof query,
                           .address = address,
                           .name_size = sizeof name,
                           .name = ferry_address_of(name)};
    const int file = ferry_proc_open("maps");
    if (file < 0) {
        return;
    }
    const bool is_answered = ioctl(file, QUERY_MAPPING, &query) == 0;
    (void)close(file);
    if (!is_answered || (query.flags & QUERY_READABLE) == 0) {
        return;
    }
    ferry_span span = {query.start, ferry_min(query.end, FERRY_ADDRESS_END)};
    if (ferry_is_file_name(name)) {
        span.end = ferry_mapped_file_end(span);
    }
    mappings->mappings[mappings->mapping_count] =
        (ferry_mapping){span, (query.flags & QUERY_WRITABLE) != 0};
    mappings->mapping_count++;
}

static bool look_in_mapping(ferry_host_mappings *mappings, ferry_permission permission,
                            uint64_t address, uint64_t size, ferry_span *span) {
    const ferry_mapping *mapping = find_mapping(mappings, address);
    if (mapping == NULL) {
        pthread_mutex_lock(&mappings->lock);
        if (find_mapping(mappings, address) == NULL &&
            mappings->mapping_count < FERRY_MOST_QUERIES) {
            query_mapping(mappings, address);
        }
        pthread_mutex_unlock(&mappings->lock);
        mapping = find_mapping(mappings, address);
    }
    if (mapping == NULL || (permission == FERRY_WRITABLE && !mapping->is_writable)) {
        return false;
    }
    *span = mapping->span;
    return ferry_span_holds(*span, address, size);
}

/* Most files are never pointed into, so where one ends is left open until it matters. */
static bool add_span(ferry_map_entries *entries, ferry_span span, bool is_file) {
    if (entries->count != 0 && !is_file) {
        ferry_map_entry *last = &entries->items[entries->count - 1];
        if (last->span.end >= span.start && last->usable_end != 0) {
            last->span.end = ferry_max(last->span.end, span.end);
            last->usable_end = last->span.end;
            return true;
        }
    }
    return FERRY_LIST_ADD(entries, (ferry_map_entry){span, is_file ? 0 : span.end});
}

/* A line is like "55d0c0a00000-55d0c0a21000 rw-p 00000000 fd:01 1234 /path". */
static bool add_mapping(ferry_host_mappings *mappings, const char *line) {
    char *rest = NULL;
    ferry_span span;
    span.start = strtoull(line, &rest, 16);
    span.end = ferry_min(strtoull(rest + 1, &rest, 16), FERRY_ADDRESS_END);
    if (span.start >= span.end) {
        return true;
    }
    if (rest[1] != 'r') {
        return add_span(&mappings->spans[FERRY_RESERVED], span, false);
    }
    const char *name = strpbrk(rest, "/[");
    const bool is_file = name != NULL && ferry_is_file_name(name);
    return add_span(&mappings->spans[FERRY_READABLE], span, is_file) &&
           (rest[2] != 'w' || add_span(&mappings->spans[FERRY_WRITABLE], span, is_file));
}

static ferry_status map_is_unreadable(void) {
    return ferry_fail(errno == ENOMEM ? FERRY_E_HOST_MEMORY : FERRY_E_UNSUPPORTED,
                      "cannot read /proc/self/maps to check pointers: %s", strerror(errno));
}

static ferry_status read_map(ferry_host_mappings *mappings) {
    FILE *file = ferry_proc_fopen("maps");
    if (file == NULL) {
        return map_is_unreadable();
    }
    for (int i = 0; i < FERRY_PERMISSIONS; i++) {
        mappings->spans[i].count = 0;
    }
    ferry_status status = FERRY_OK;
    char line[256];
    bool starts_line = true;
    while (status == FERRY_OK && fgets(line, sizeof line, file) != NULL) {
        if (starts_line && !add_mapping(mappings, line)) {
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

static ferry_status need_map(ferry_host_mappings *mappings) {
    ferry_status status = FERRY_OK;
    pthread_mutex_lock(&mappings->lock);
    if (!mappings->has_map) {
        status = read_map(mappings);
        mappings->has_map = status == FERRY_OK;
    }
    pthread_mutex_unlock(&mappings->lock);
    return status;
}

static size_t first_ending_after(const ferry_map_entries *entries, uint64_t address) {
    size_t low = 0;
    size_t high = entries->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (entries->items[middle].span.end <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Threads that ask at once get the same answer, so this needs no lock. */
static uint64_t usable_end(ferry_map_entry *entry) {
    if (entry->usable_end == 0) {
        entry->usable_end = ferry_mapped_file_end(entry->span);
    }
    return entry->usable_end;
}

/* Joins entries that touch, as far as `size` needs them. */
static ferry_span search(ferry_map_entries *entries, uint64_t address, uint64_t size) {
    size_t index = first_ending_after(entries, address);
    if (index == entries->count || entries->items[index].span.start > address) {
        return (ferry_span){0, 0};
    }
    ferry_span found = {entries->items[index].span.start, usable_end(&entries->items[index])};
    if (found.end <= address) {
        return (ferry_span){0, 0};
    }
    for (index++; index < entries->count && !ferry_span_holds(found, address, size); index++) {
        if (entries->items[index].span.start > found.end) {
            break;
        }
        found.end = ferry_max(found.end, usable_end(&entries->items[index]));
    }
    return found;
}

ferry_status ferry_host_mappings_find(ferry_host_mappings *mappings, ferry_permission permission,
                                      uint64_t address, uint64_t size, ferry_span *span) {
    if (!mappings->has_map) {
        ferry_span probed;
        if (address < FERRY_ADDRESS_END && permission != FERRY_RESERVED &&
            (probe(mappings, permission, address, size, &probed) ||
             look_in_mapping(mappings, permission, address, size, &probed))) {
            *span = probed;
            return FERRY_OK;
        }
        FERRY_TRY(need_map(mappings));
    }
    *span = search(&mappings->spans[permission], address, size);
    return FERRY_OK;
}

void ferry_host_mappings_forget(ferry_host_mappings *mappings) {
    mappings->probes = 0;
    for (size_t i = 0; i < FERRY_MOST_PROBES; i++) {
        mappings->probed[i].is_set = false;
    }
    mappings->mapping_count = 0;
    mappings->has_map = false;
}

ferry_status ferry_host_mappings_find_whole(ferry_host_mappings *mappings,
                                            ferry_permission permission, uint64_t address,
                                            uint64_t size, ferry_span *span) {
    mappings->probes = FERRY_MOST_PROBES;
    return ferry_host_mappings_find(mappings, permission, address, size, span);
}

void ferry_host_mappings_free(ferry_host_mappings *mappings) {
    for (int i = 0; i < FERRY_PERMISSIONS; i++) {
        FERRY_LIST_FREE(&mappings->spans[i]);
    }
}
