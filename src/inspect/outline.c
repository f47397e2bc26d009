#include "inspect/outline.h"

#include "base/error.h"
#include "inspect/explain.h"
#include "inspect/marks.h"
#include "inspect/site.h"
#include "layout/sort.h"

#include <stdlib.h>

/* Of targets that start together, an earlier role gets the bytes. */
typedef enum role { BROUGHT, EMBEDDED, REFERRED_TO } role;

typedef struct target {
    uint64_t start;
    uint64_t size;
    ferry_entry *entry;
    uint64_t ordinal;
    bool is_repeat; /* of a pointer that was counted before */
} target;

typedef struct surveyor {
    ferry_observer observer;
    ferry_outline outline;
    ferry_table families; /* by type */
    ferry_table entries;  /* by site and holder */
    ferry_table bonds;    /* by their two entries */
    FERRY_LIST(target) targets;
    /* An object may be described twice: as a member too, or with and without FERRY_IN. */
    ferry_marks counted;
    bool is_repeat; /* the statement in hand has run at this place before */
} surveyor;

static ferry_family *family_of(surveyor *self, const ferry_type *type, const ferry_family *parent) {
    ferry_family *family = ferry_table_find(&self->families, ferry_address_of(type), 0);
    if (family != NULL) {
        return family;
    }
    family = ferry_arena_take(&self->outline.arena, sizeof *family);
    if (family == NULL) {
        return NULL;
    }
    *family = (ferry_family){type, parent, self->outline.families.count, 0};
    const bool is_added = ferry_table_add(&self->families, ferry_address_of(type), 0, family) &&
                          FERRY_LIST_ADD(&self->outline.families, family);
    return is_added ? family : NULL;
}

static ferry_entry *entry_of(surveyor *self, const ferry_site *site, const ferry_type *type) {
    const uint64_t keys[] = {ferry_address_of(site), ferry_address_of(type)};
    ferry_entry *entry = ferry_table_find(&self->entries, keys[0], keys[1]);
    if (entry != NULL) {
        return entry;
    }
    const ferry_family *holder = family_of(self, type, NULL);
    entry = holder == NULL ? NULL : ferry_arena_take(&self->outline.arena, sizeof *entry);
    if (entry == NULL) {
        return NULL;
    }
    *entry = (ferry_entry){.site = site, .holder = holder, .number = self->outline.entries.count};
    const bool is_added = ferry_table_add(&self->entries, keys[0], keys[1], entry) &&
                          FERRY_LIST_ADD(&self->outline.entries, entry);
    return is_added ? entry : NULL;
}

static role role_of(const ferry_entry *entry) {
    if (entry->site != NULL && entry->site->statement == FERRY_STATEMENT_REFERENCE) {
        return REFERRED_TO;
    }
    return entry->site != NULL && ferry_is_embedded(entry->site) ? EMBEDDED : BROUGHT;
}

static void note_way(ferry_entry *entry, unsigned tag) {
    ferry_way way = tag & FERRY_UP ? FERRY_WAY_IN : FERRY_WAY_SCRATCH;
    if (tag & FERRY_DOWN) {
        way = tag & FERRY_UP ? FERRY_WAY_BOTH : FERRY_WAY_OUT;
    }
    entry->way = entry->way == FERRY_WAY_NONE || entry->way == way ? way : FERRY_WAY_MIXED;
}

/* A long string is cut between two characters. */
static void take_sample(ferry_entry *entry, const ferry_finding *finding) {
    static const char ellipsis[] = "...";
    const bool is_cut = finding->size > FERRY_SAMPLE_SIZE;
    char sample[FERRY_SAMPLE_SIZE];
    int length = (int)(is_cut ? FERRY_SAMPLE_SIZE - sizeof ellipsis : finding->size - 1);
    for (int i = 0; is_cut && i < 3 && (finding->bytes[length] & 0xc0) == 0x80; i++) {
        length--;
    }
    (void)snprintf(sample, sizeof sample, "%.*s%s", length, (const char *)finding->bytes,
                   is_cut ? ellipsis : "");
    for (size_t i = 0; i < entry->sample_count; i++) {
        if (strcmp(entry->samples[i], sample) == 0) {
            return;
        }
    }
    memcpy(entry->samples[entry->sample_count++], sample, strlen(sample) + 1);
}

static ferry_status add_target(surveyor *self, ferry_entry *entry, uint64_t start, uint64_t size) {
    const target added = {start, size, entry, self->targets.count, self->is_repeat};
    return FERRY_LIST_ADD(&self->targets, added) ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

/* Differs for things of that size that do not overlap. */
static uint64_t number_of(uint64_t address, uint64_t size) {
    return address / ferry_max(size, 1);
}

static ferry_status count_instance(surveyor *self, ferry_family *family, uint64_t address) {
    const uint64_t number = number_of(address, family->type->size);
    family->count += !ferry_marks_have(&self->counted, family, number);
    return ferry_marks_add(&self->counted, family, number) ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

static ferry_status count_place(surveyor *self, ferry_entry *entry, const ferry_finding *finding) {
    const uint64_t size = role_of(entry) == EMBEDDED ? finding->site->element_size : finding->width;
    const uint64_t number = number_of(finding->place, size);
    self->is_repeat = ferry_marks_have(&self->counted, entry, number);
    entry->count += !self->is_repeat;
    return ferry_marks_add(&self->counted, entry, number) ? FERRY_OK : FERRY_E_HOST_MEMORY;
}

static ferry_status count_target(surveyor *self, ferry_entry *entry, const ferry_finding *finding) {
    const ferry_site *site = finding->site;
    note_way(entry, finding->tag);
    if (finding->type != NULL) {
        ferry_family *family = family_of(self, finding->type, entry->holder);
        if (family == NULL) {
            return FERRY_E_HOST_MEMORY;
        }
        entry->target = family;
        FERRY_TRY(role_of(entry) == EMBEDDED ? count_instance(self, family, finding->start)
                                             : FERRY_OK);
    }
    if (site != NULL && site->statement == FERRY_STATEMENT_STRING && site->element_size == 1 &&
        finding->bytes != NULL && entry->sample_count < FERRY_SAMPLES) {
        take_sample(entry, finding);
    }
    /* The padding between a matrix's rows does not count. */
    const bool is_matrix = site != NULL && site->statement == FERRY_STATEMENT_PITCHED;
    const bool is_scratch = finding->kind == FERRY_SLOT_SCRATCH;
    const uint64_t size = is_matrix ? finding->used : finding->size;
    return add_target(self, entry, is_scratch ? finding->value : finding->start, size);
}

static ferry_status count_statement(ferry_observer *observer, const ferry_finding *finding,
                                    const ferry_trail *trail) {
    surveyor *self = (surveyor *)observer;
    ferry_entry *entry = entry_of(self, finding->site, trail->holder);
    if (entry == NULL) {
        return FERRY_E_HOST_MEMORY;
    }
    FERRY_TRY(count_place(self, entry, finding));
    if (finding->kind == FERRY_SLOT_BLANK || finding->kind == FERRY_SLOT_VALUE) {
        return FERRY_OK;
    }
    if (finding->value == 0 && role_of(entry) != EMBEDDED) {
        entry->nulls += !self->is_repeat;
        return FERRY_OK;
    }
    if (finding->kind == FERRY_SLOT_BASE) {
        entry->in_base += !self->is_repeat;
        return FERRY_OK;
    }
    if (role_of(entry) == REFERRED_TO) {
        return add_target(self, entry, finding->value, 0);
    }
    return finding->size == 0 ? FERRY_OK : count_target(self, entry, finding);
}

static ferry_status count_object(ferry_observer *observer, const ferry_type *type, uint64_t address,
                                 uint64_t size, const unsigned char *bytes,
                                 const ferry_trail *trail) {
    surveyor *self = (surveyor *)observer;
    ferry_family *family = family_of(self, type, NULL);
    (void)size;
    (void)bytes;
    (void)trail;
    return family == NULL ? FERRY_E_HOST_MEMORY : count_instance(self, family, address);
}

static int compare_targets(const void *first, const void *second) {
    const target *a = first;
    const target *b = second;
    if (a->start != b->start) {
        return ferry_compare(a->start, b->start);
    }
    if (role_of(a->entry) != role_of(b->entry)) {
        return ferry_compare(role_of(a->entry), role_of(b->entry));
    }
    return a->size != b->size ? ferry_compare(b->size, a->size)
                              : ferry_compare(a->ordinal, b->ordinal);
}

static bool share(surveyor *self, ferry_entry *from, ferry_entry *to) {
    const uint64_t keys[] = {ferry_address_of(from), ferry_address_of(to)};
    from->shared++;
    return from->target != NULL || ferry_table_find(&self->bonds, keys[0], keys[1]) != NULL ||
           (ferry_table_add(&self->bonds, keys[0], keys[1], from) &&
            FERRY_LIST_ADD(&self->outline.bonds, (ferry_bond){from, to}));
}

/* Gives each byte to the target that starts first of those that cover it. */
static ferry_status apportion(surveyor *self) {
    ferry_entry *owner = NULL;
    uint64_t reached = 0;
    if (self->targets.count != 0) {
        qsort(self->targets.items, self->targets.count, sizeof(target), compare_targets);
    }
    for (size_t i = 0; i < self->targets.count; i++) {
        const target *next = &self->targets.items[i];
        const uint64_t from = ferry_max(reached, next->start);
        const uint64_t end = next->start + next->size;
        if (next->start < reached && !next->is_repeat && role_of(next->entry) != EMBEDDED &&
            !share(self, next->entry, owner)) {
            return FERRY_E_HOST_MEMORY;
        }
        if (end > from) {
            owner = next->entry;
            owner->blocks++;
            owner->bytes += end - from;
            reached = end;
        }
    }
    return FERRY_OK;
}

static void free_surveyor(surveyor *self) {
    FERRY_LIST_FREE(&self->targets);
    ferry_marks_free(&self->counted);
    ferry_table_free(&self->families);
    ferry_table_free(&self->entries);
    ferry_table_free(&self->bonds);
    FERRY_LIST_FREE(&self->outline.families);
    FERRY_LIST_FREE(&self->outline.entries);
    FERRY_LIST_FREE(&self->outline.bonds);
    ferry_arena_free(&self->outline.arena);
}

ferry_status ferry_outline_print(const ferry_route *route, ferry_outline_writer *write,
                                 ferry_printer out) {
    if (out.file == NULL) {
        return ferry_fail(FERRY_E_ARGUMENT, "the file is NULL");
    }
    surveyor self = {.observer = {count_statement, count_object}};
    ferry_status status = ferry_trace(route, &self.observer);
    if (status == FERRY_OK) {
        status = apportion(&self);
    }
    if (status == FERRY_OK) {
        write(&self.outline, route->type, &out);
        status = ferry_print_end(&out);
    }
    free_surveyor(&self);
    return status;
}

void ferry_print_member(ferry_printer *out, const ferry_entry *entry) {
    char member[120];
    ferry_member_format(entry->site, entry->holder->type, member, sizeof member);
    ferry_print_text(out, member);
    if (member[0] == '\0') {
        ferry_print(out, "(as ");
        ferry_print_text(out, (entry->target != NULL ? entry->target : entry->holder)->type->name);
        ferry_print(out, ")");
    }
}

const char *ferry_entry_direction(const ferry_entry *entry) {
    static const char *const ways[] = {"", "in", "out", "both", "scratch", "mixed"};
    switch (entry->site == NULL ? FERRY_STATEMENT_OBJECTS : entry->site->statement) {
    case FERRY_STATEMENT_HOST_ONLY:
        return "host only";
    case FERRY_STATEMENT_DEVICE_AS:
        return "device as";
    case FERRY_STATEMENT_KEEP:
        return "kept";
    case FERRY_STATEMENT_REFERENCE:
        return "reference";
    case FERRY_STATEMENT_RELATIVE:
        return "relative";
    default:
        return ways[entry->way];
    }
}
