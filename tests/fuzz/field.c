#include "fuzz/field.h"

#include <sys/mman.h>

enum { DATA_BYTES = 8192, TEXT_BYTES = 256, WRONG_PERCENT = 4 };

size_t region_size(region which) {
    static const size_t sizes[REGION_COUNT] = {[NODES] = NODE_COUNT * sizeof(node),
                                               [TAILED] =
                                                   sizeof(tailed_node) + TAIL_COUNT * sizeof(edge),
                                               [TABLE] = TABLE_COUNT * sizeof(edge),
                                               [ROWS] = TABLE_COUNT * sizeof(uint8_t *),
                                               [DATA] = DATA_BYTES,
                                               [TEXT] = TEXT_BYTES};
    return sizes[which];
}

/* Three strings of either width, and then characters that run into the protected page. */
static void write_text(uint8_t *text) {
    memset(text, 'x', TEXT_BYTES);
    for (size_t end = 60; end < TEXT_BYTES - 64; end += 64) {
        memset(text + end, 0, sizeof(uint32_t));
    }
}

static void map_region(field *ground, region which) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t size = (region_size(which) + page - 1) / page * page;
    uint8_t *guard = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(guard != MAP_FAILED);
    CHECK(mprotect(guard + page, size, PROT_READ | PROT_WRITE) == 0);
    ground->start[which] = guard + page + size - region_size(which);
    ground->saved[which] = NEW(uint8_t, region_size(which));
    if (which == TEXT) {
        write_text(ground->start[which]);
        CHECK(mprotect(guard + page, size, PROT_READ) == 0);
    }
}

void field_create(field *ground) {
    for (region which = NODES; which < REGION_COUNT; which++) {
        map_region(ground, which);
    }
    tailed_node *tailed = (tailed_node *)ground->start[TAILED];
    edge **next = ground->edges;
    for (size_t i = 0; i <= NODE_COUNT; i++) {
        node *owner = i < NODE_COUNT ? (node *)ground->start[NODES] + i : &tailed->base;
        *next++ = &owner->edges[0];
        *next++ = &owner->edges[1];
    }
    for (size_t i = 0; i < TAIL_COUNT; i++) {
        *next++ = &tailed->tail[i];
    }
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        *next++ = (edge *)ground->start[TABLE] + i;
    }
}

void field_save(const field *ground) {
    for (region which = NODES; which < TEXT; which++) {
        memcpy(ground->saved[which], ground->start[which], region_size(which));
    }
}

void field_restore(const field *ground) {
    for (region which = NODES; which < TEXT; which++) {
        memcpy(ground->start[which], ground->saved[which], region_size(which));
    }
}

bool field_is_as_saved(const field *ground) {
    bool same = true;
    for (region which = NODES; which < TEXT; which++) {
        same = same && memcmp(ground->start[which], ground->saved[which], region_size(which)) == 0;
    }
    return same;
}

/* Zero bytes, which a fuzzer tries first, choose what is legal. */
static bool goes_wrong(dice *source) {
    return !dice_chance(source, 100 - WRONG_PERCENT);
}

static size_t pick_small(dice *source, size_t bound) {
    return dice_below(source, dice_chance(source, 75) && bound > 4 ? 4 : bound);
}

size_t pick_edge(dice *source) {
    static const size_t firsts[] = {0, 0, 2, 2 * NODE_COUNT, EDGE_COUNT - TABLE_COUNT};
    const size_t first = DICE_PICK(source, firsts);
    return first + pick_small(source, EDGE_COUNT - first);
}

int64_t pick_wrong_count(dice *source) {
    static const int64_t counts[] = {-1,         INT64_MIN, INT64_MAX, 1LL << 62, (1LL << 61) + 1,
                                     1LL << 60,  1LL << 40, 1LL << 32, INT32_MAX, 1LL << 20,
                                     DATA_BYTES, 301,       21,        0};
    return DICE_PICK(source, counts);
}

static uintptr_t pick_wrong_pointer(const field *ground, dice *source) {
    const uintptr_t pointers[] = {0, 64, (uintptr_t)ground->start[DATA] + DATA_BYTES,
                                  0x5a5a5a5a5a5a5a40U, UINTPTR_MAX - 63};
    return DICE_PICK(source, pointers);
}

static region pick_region(size_t kind, dice *source) {
    if (kind == EDGE_OBJECT || kind == EDGE_INSIDE) {
        return dice_chance(source, 80) ? NODES : TAILED;
    }
    if (kind == EDGE_OBJECTS || kind == EDGE_TABLE || kind == EDGE_ROWS) {
        return kind == EDGE_OBJECTS ? NODES : kind == EDGE_TABLE ? TABLE : ROWS;
    }
    if (!dice_chance(source, 85)) {
        return (region)dice_below(source, REGION_COUNT);
    }
    return kind >= EDGE_STRING && kind <= EDGE_UNTIL ? TEXT : DATA;
}

static void aim_edge(const field *ground, edge *e, dice *source) {
    const region where = pick_region(e->statement, source);
    const size_t size = element_size(e->statement);
    const size_t room = region_size(where) / size;
    const bool is_node = e->statement == EDGE_OBJECT || e->statement == EDGE_INSIDE;
    const size_t first = where == TAILED && is_node ? 0 : pick_small(source, room);
    const uintptr_t end = (uintptr_t)ground->start[where] + region_size(where);
    e->to.bits =
        is_node ? (uintptr_t)ground->start[where] + first * size : end - (room - first) * size;
    e->count =
        (int64_t)(dice_chance(source, 80) ? pick_small(source, room - first + 1) : room - first);
    e->extra = (int64_t)pick_small(source, e->statement == EDGE_VECTOR ? (size_t)e->count + 1 : 9);
}

edge make_edge(const field *ground, size_t number, dice *source) {
    edge e = {.statement = (uint8_t)dice_below(source, STATEMENT_COUNT + 1)};
    /* The field has no aligned nodes or packed rows. Members are described anew on every path to
     * them, so only two of the table's edges may lead back into it. */
    if (e.statement == EDGE_ALIGNED || e.statement == EDGE_PACKED_ROWS ||
        (e.statement == EDGE_TABLE && number >= EDGE_COUNT - TABLE_COUNT + 2)) {
        e.statement = EDGE_OBJECTS;
    }
    if (!dice_chance(source, 60)) {
        e.direction = (uint8_t)dice_below(source, direction_count(e.statement));
    }
    aim_edge(ground, &e, source);
    e.to.bits = goes_wrong(source) ? pick_wrong_pointer(ground, source) : e.to.bits;
    e.to.bits = e.direction == OUTPUT && dice_chance(source, 40) ? 0 : e.to.bits;
    e.count = goes_wrong(source) ? pick_wrong_count(source) : e.count;
    e.extra = goes_wrong(source) ? pick_wrong_count(source) : e.extra;
    if (e.statement == EDGE_PITCHED) {
        e.pitch = (int32_t)(goes_wrong(source) ? pick_wrong_count(source)
                                               : 20 * (int64_t)dice_below(source, 4));
    } else if (e.statement == EDGE_INSIDE && e.to.bits != 0) {
        e.to.bits += (uintptr_t)e.extra;
    } else if (e.statement == EDGE_FROM && e.to.bits != 0) {
        e.to.bits -= (uintptr_t)e.extra * sizeof(uint32_t);
    }
    e.tied = !dice_chance(source, 85);
    e.cursor = e.tied ? e.to.bits + dice_below(source, 20) : 0;
    return e;
}

void field_clear(const field *ground, dice *source) {
    const bool crowded = !dice_chance(source, 70);
    for (region which = NODES; which < TEXT; which++) {
        memset(ground->start[which], which == DATA ? 0x11 : 0, region_size(which));
    }
    *(tailed_node *)ground->start[TAILED] = (tailed_node){.base.tailed = 1, .count = TAIL_COUNT};
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        uint8_t *row = ground->start[DATA] + 16 * i;
        ((uint8_t **)ground->start[ROWS])[i] = row;
        if (crowded) {
            ((edge *)ground->start[TABLE])[i] = (edge){EDGE_BYTES, .count = 9, .to.any = row};
        }
    }
}

void field_edit(const field *ground, dice *source) {
    if (!goes_wrong(source)) {
        const size_t number = pick_edge(source);
        *ground->edges[number] = make_edge(ground, number, source);
    } else if (dice_chance(source, 50)) {
        ((tailed_node *)ground->start[TAILED])->count = pick_wrong_count(source);
    } else {
        uintptr_t *row = (uintptr_t *)ground->start[ROWS] + pick_small(source, TABLE_COUNT);
        *row = pick_wrong_pointer(ground, source);
    }
}
