/* FERRY_PITCHED. Each row is an extent of its own, and an annex says that they belong together. */
#include "walk/image.h"
#include "walk/reach.h"
#include "walk/report.h"
#include "walk/statements.h"

#include <inttypes.h>

typedef struct matrix {
    const ferry_request *request;
    const ferry_pitch *member;
    uint64_t member_value;
    ferry_finding finding;
    ferry_annex annex;
} matrix;

static uint64_t largest_pitch(const ferry_pitch *member) {
    return UINT64_MAX >> (64 - 8 * member->member_size + (member->member_is_signed ? 1 : 0));
}

static bool read_pitch(ferry_walk *walk, matrix *self) {
    const ferry_pitch *member = self->member;
    const unsigned char *exact = member->member;
    self->annex.pitch_place = ferry_address_of(member->member);
    if (walk->images != NULL &&
        !ferry_image_locate(walk, self->request->site, member->member, member->member_size,
                            &self->annex.pitch_place, &exact)) {
        return false;
    }
    self->member_value = ferry_load(exact, member->member_size);
    return true;
}

/* Scratch and new outputs have no host pitch that could be wrong. */
static bool measure(ferry_walk *walk, matrix *self) {
    const ferry_site *site = self->request->site;
    ferry_annex *annex = &self->annex;
    const bool has_rows = self->finding.value != 0 && (site->flags & FERRY_SCRATCH) == 0;
    if (self->request->count < 0) {
        return ferry_refuse(walk, site, FERRY_E_LENGTH, "the number of rows is negative: %" PRId64,
                            self->request->count);
    }
    if (!ferry_measure_elements(walk, site, self->member->columns, &annex->row_size)) {
        return false;
    }
    annex->rows = annex->row_size == 0 ? 0 : (uint64_t)self->request->count;
    annex->pitch = has_rows && self->member_value != 0 ? self->member_value : annex->row_size;
    if (annex->rows == 0) {
        return true;
    }
    if (annex->pitch < annex->row_size || annex->pitch > largest_pitch(self->member)) {
        return ferry_refuse(walk, site, FERRY_E_LENGTH,
                            "the pitch is negative, or does not cover a row of %" PRIu64 " bytes",
                            annex->row_size);
    }
    if (ferry_device_pitch(annex) > largest_pitch(self->member)) {
        return ferry_refuse(walk, site, FERRY_E_LENGTH,
                            "the device's pitch, %" PRIu64 ", does not fit the pitch member",
                            ferry_device_pitch(annex));
    }
    if (annex->rows > FERRY_ADDRESS_END / ferry_max(annex->pitch, ferry_device_pitch(annex))) {
        return ferry_refuse(walk, site, FERRY_E_LENGTH,
                            "%" PRIu64 " rows overflow the address space", annex->rows);
    }
    self->finding.size = (annex->rows - 1) * annex->pitch + annex->row_size;
    self->finding.used = annex->rows * annex->row_size;
    return annex->rows <= walk->route->max_objects ||
           ferry_refuse(walk, site, FERRY_E_LIMIT,
                        "%" PRIu64 " rows are more than the context's max_objects", annex->rows);
}

static ferry_finding row_of(const matrix *self, uint64_t row) {
    ferry_finding finding = self->finding;
    finding.start += row * self->annex.pitch;
    finding.size = self->annex.row_size;
    finding.used = finding.size;
    return finding;
}

/* The host's padding between rows is not ours to read, and need not exist. */
static bool reach_host_rows(ferry_walk *walk, matrix *self) {
    ferry_finding first = row_of(self, 0);
    if (!ferry_reach_target(walk, NULL, &first)) {
        return false;
    }
    self->finding.kind = first.kind;
    for (uint64_t row = 1; row < self->annex.rows && first.kind != FERRY_SLOT_BASE; row++) {
        if (!ferry_reach_further(walk, first.site, row_of(self, row).start, first.size)) {
            return false;
        }
    }
    return true;
}

/* Foreign memory is fetched in one piece. The copy's own rows lie apart on the host. */
static bool view_rows(ferry_walk *walk, matrix *self, ferry_view *rows) {
    const ferry_site *site = self->request->site;
    ferry_wish wish = {.address = self->finding.start,
                       .size = self->annex.row_size,
                       .is_fresh = (self->finding.tag & FERRY_DOWN) != 0};
    ferry_view whole;
    if (!ferry_image_view(walk, site, wish, &whole)) {
        return false;
    }
    const bool is_foreign = (whole.tag & FERRY_ADOPTED) != 0;
    wish.size = is_foreign ? self->finding.size : wish.size;
    if (is_foreign && !ferry_image_view(walk, site, wish, &whole)) {
        return false;
    }
    for (uint64_t row = 0; row < self->annex.rows; row++) {
        wish.address = row_of(self, row).start;
        if (is_foreign) {
            rows[row] = whole;
            rows[row].bytes += row * self->annex.pitch;
            rows[row].size = self->annex.row_size;
        } else if (!ferry_image_view(walk, site, wish, &rows[row])) {
            return false;
        } else if (rows[row].tag != whole.tag ||
                   (rows[row].kind == FERRY_VIEW_BASE) != (whole.kind == FERRY_VIEW_BASE)) {
            return ferry_refuse(walk, site, FERRY_E_LENGTH,
                                "row %" PRIu64 " lies outside the matrix's memory", row);
        }
    }
    self->finding.kind = whole.kind == FERRY_VIEW_BASE ? FERRY_SLOT_BASE : FERRY_SLOT_POINTER;
    return true;
}

static bool log_pitch(ferry_walk *walk, const matrix *self) {
    const bool is_laid_out = walk->images == NULL && self->annex.rows != 0;
    return ferry_log_slot(walk, self->annex.pitch_place,
                          ferry_slot_tag(FERRY_SLOT_PITCH, self->member->member_size),
                          is_laid_out ? ferry_device_pitch(&self->annex) : self->member_value, 0);
}

static bool report_rows(ferry_walk *walk, matrix *self, const ferry_view *rows) {
    const bool is_news = walk->reached >= walk->reported;
    /* Matrices of other dimensions may take the same bytes. */
    if (is_news) {
        ferry_add_to_fingerprint(walk, walk->holder->inward, self->finding.place,
                                 self->annex.pitch_place, self->annex.row_size, 0);
    }
    /* What a clone holds is one block, with its rows side by side. */
    if (walk->route->purpose != FERRY_TO_DESTROY) {
        self->finding.tag |= FERRY_MATRIX_ROW;
    }
    if (!ferry_check_limit(walk, self->request->site, self->finding.used) ||
        !ferry_report_pointer(walk, &self->finding) || (is_news && !log_pitch(walk, self))) {
        return false;
    }
    if (!is_news || self->finding.kind == FERRY_SLOT_BASE ||
        walk->route->purpose == FERRY_TO_DESTROY) {
        return true;
    }
    for (uint64_t row = 0; row < self->annex.rows; row++) {
        ferry_finding part = row_of(self, row);
        if (rows != NULL) {
            ferry_finding_take_view(&part, &rows[row]);
        }
        if (!ferry_log_extent(walk, part.start, part.size, part.tag, part.bytes)) {
            return false;
        }
    }
    return ferry_report_annex(walk, &self->annex);
}

static bool declare_source_rows(ferry_walk *walk, matrix *self) {
    /* A wild number of rows should fail on the last row, not on memory for the views. */
    const ferry_finding last = row_of(self, self->annex.rows - 1);
    ferry_finding first = row_of(self, 0);
    if (!ferry_reach_target(walk, NULL, &first) ||
        !ferry_reach_further(walk, last.site, last.start, last.size)) {
        return false;
    }
    ferry_view *rows = ferry_allocate(self->annex.rows * sizeof *rows);
    if (rows == NULL) {
        return ferry_walk_starve(walk);
    }
    const bool is_declared =
        view_rows(walk, self, rows) &&
        ferry_image_expose_matrix(walk, self->request->place, &self->finding, &self->annex, rows) &&
        report_rows(walk, self, rows);
    ferry_release(rows);
    return is_declared;
}

static bool declare_without_rows(ferry_walk *walk, matrix *self) {
    ferry_finding *finding = &self->finding;
    if (ferry_is_annex(walk, finding)) {
        const bool is_news = walk->reached >= walk->reported;
        return ferry_declare_annex(walk, finding, self->annex) &&
               (!is_news || ferry_ignores_directions(walk) || log_pitch(walk, self));
    }
    finding->size = 0;
    finding->used = 0;
    return ferry_show_null(walk, self->request->place, finding) &&
           (finding->value == 0 || ferry_reach_nothing(walk, finding)) &&
           ferry_report_pointer(walk, finding);
}

bool ferry_declare_matrix(ferry_walk *walk, const ferry_request *request) {
    const ferry_site *site = request->site;
    matrix self = {.request = request,
                   .member = (const ferry_pitch *)(void *)ferry_bytes_at((uint64_t)request->extra),
                   .finding = {.site = site}};
    ferry_finding *finding = &self.finding;
    if (!ferry_read_pointer(walk, request->place, finding) || !read_pitch(walk, &self)) {
        return false;
    }
    finding->start = finding->value;
    finding->tag =
        ferry_extent_tag(walk, site->flags, walk->holder->inward, site->element_alignment);
    self.annex.place = finding->place;
    self.annex.start = finding->value;
    self.annex.tag = finding->tag;
    if ((finding->value != 0 || (site->flags & (FERRY_OUT | FERRY_SCRATCH))) &&
        !measure(walk, &self)) {
        return false;
    }
    if (finding->value == 0 || finding->size == 0 || ferry_is_annex(walk, finding)) {
        return declare_without_rows(walk, &self);
    }
    if (walk->images != NULL) {
        return declare_source_rows(walk, &self);
    }
    return reach_host_rows(walk, &self) && report_rows(walk, &self, NULL);
}
