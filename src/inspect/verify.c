/* One walk gathers what is declared and what may hold pointers. If the poll finds a suspect, a
 * second walk stops there, to give it a path. */
#include "inspect/verify.h"

#include "base/error.h"
#include "inspect/explain.h"
#include "inspect/poll.h"
#include "inspect/site.h"

#include <inttypes.h>

#define SUSPECT "holds the host address 0x%" PRIx64 ", which no statement declared; "
#define IF_A_MEMBER "describe that member, or mark it FERRY_HOST_ONLY or FERRY_KEEP"
#define IF_AN_ELEMENT                                                                              \
    "describe the elements with FERRY_OBJECTS, or declare their pointers in a FERRY_FOR"

typedef struct verifier {
    ferry_observer observer;
    ferry_poll poll;
    uint64_t ordinal; /* of the next statement or object */
    ferry_suspect suspect;
} verifier;

/* A struct with a pointer is aligned to 8 bytes, or to 1 if it is packed. */
static bool has_room_for_pointer(size_t size, size_t alignment) {
    return size >= sizeof(void *) && (alignment == 1 || alignment >= sizeof(void *));
}

static ferry_status enter(verifier *self, ferry_stretch stretch, size_t alignment) {
    const bool is_searched = stretch.bytes != NULL && stretch.size != 0 &&
                             has_room_for_pointer(stretch.element_size, alignment);
    return !is_searched || FERRY_LIST_ADD(&self->poll.stretches, stretch) ? FERRY_OK
                                                                          : FERRY_E_HOST_MEMORY;
}

static ferry_status gather_statement(ferry_observer *observer, const ferry_finding *finding,
                                     const ferry_trail *trail) {
    verifier *self = (verifier *)observer;
    const ferry_site *site = finding->site;
    const uint64_t ordinal = self->ordinal++;
    (void)trail;
    if (site == NULL) {
        return FERRY_OK;
    }
    if (!ferry_is_embedded(site) &&
        !ferry_poll_declare(&self->poll, finding->place, finding->width)) {
        return FERRY_E_HOST_MEMORY;
    }
    const bool is_member = site->statement == FERRY_STATEMENT_MEMBER;
    if (!is_member && (finding->type != NULL || !site->may_hold_pointers)) {
        return FERRY_OK;
    }
    const void *origin = is_member ? (const void *)finding->type : site;
    return enter(self,
                 (ferry_stretch){finding->start, finding->used, finding->bytes, origin,
                                 site->element_size, ordinal, is_member},
                 site->element_alignment);
}

/* What lies beyond the type's size has a statement of its own, which knows its elements. */
static ferry_status gather_object(ferry_observer *observer, const ferry_type *type,
                                  uint64_t address, uint64_t size, const unsigned char *bytes,
                                  const ferry_trail *trail) {
    verifier *self = (verifier *)observer;
    const uint64_t ordinal = self->ordinal++;
    (void)size;
    (void)trail;
    return enter(self, (ferry_stretch){address, type->size, bytes, type, type->size, ordinal, true},
                 type->alignment);
}

static ferry_status accuse_type(const ferry_type *type, const ferry_suspect *suspect) {
    return ferry_fail(FERRY_E_DESCRIPTION, "offset %" PRIu64 " of %s " SUSPECT IF_A_MEMBER,
                      suspect->position, type->name, suspect->value);
}

static ferry_status accuse_statement(ferry_observer *observer, const ferry_finding *finding,
                                     const ferry_trail *trail) {
    verifier *self = (verifier *)observer;
    const ferry_suspect *suspect = &self->suspect;
    if (self->ordinal++ != suspect->ordinal || finding->site == NULL) {
        return FERRY_OK;
    }
    if (finding->type != NULL) {
        return accuse_type(finding->type, suspect);
    }
    const uint64_t element_size = finding->site->element_size;
    /* The first index of a FERRY_ARRAY_FROM is not 0. */
    const int64_t distance =
        ferry_is_embedded(finding->site) ? 0 : (int64_t)(finding->start - finding->value);
    const int64_t index =
        distance / (int64_t)element_size + (int64_t)(suspect->position / element_size);
    return ferry_fail(FERRY_E_DESCRIPTION,
                      "offset %" PRIu64 " of element %" PRId64
                      " of this array in %s " SUSPECT IF_AN_ELEMENT,
                      suspect->position % element_size, index, trail->holder->name, suspect->value);
}

static ferry_status accuse_object(ferry_observer *observer, const ferry_type *type,
                                  uint64_t address, uint64_t size, const unsigned char *bytes,
                                  const ferry_trail *trail) {
    verifier *self = (verifier *)observer;
    char path[FERRY_MESSAGE_SIZE / 2];
    char index[32] = "";
    (void)size;
    (void)bytes;
    if (self->ordinal++ != self->suspect.ordinal) {
        return FERRY_OK;
    }
    ferry_trail_format(trail, path, sizeof path);
    if (trail->is_array) {
        (void)snprintf(index, sizeof index, "[%" PRIu64 "]", (address - trail->start) / type->size);
    }
    const ferry_status status = accuse_type(type, &self->suspect);
    ferry_set_error("%s%s: %s", path, index, ferry_error());
    if (trail->site != NULL && trail->site->file != NULL) {
        ferry_set_error("%s (%s:%d)", ferry_error(), ferry_file_name(trail->site->file),
                        trail->site->line);
    }
    return status;
}

ferry_status ferry_verify_route(const ferry_route *route) {
    verifier self = {.observer = {gather_statement, gather_object}};
    ferry_status status = ferry_trace(route, &self.observer);
    if (status == FERRY_OK) {
        status = ferry_poll_decide(&self.poll, route->access, &self.suspect);
    }
    ferry_poll_free(&self.poll);
    if (status != FERRY_OK || self.suspect.value == 0) {
        return status;
    }
    self.observer = (ferry_observer){accuse_statement, accuse_object};
    self.ordinal = 0;
    FERRY_TRY(ferry_trace(route, &self.observer));
    return ferry_fail(FERRY_E_DESCRIPTION,
                      "%s: the copy " SUSPECT "it changed while it was being searched",
                      route->type->name, self.suspect.value);
}
