#include "property/graph.h"

#include <sys/mman.h>

/* Pieces are dealt to several lanes, so address order is not the order of discovery. The first
 * lane is the read-only one. */
enum { LANES = 4, ZONE = 256 * 1024, LARGEST_GAP = 160 };

typedef enum family { NODES, ALIGNED_NODES, EDGES, TEXT, PLAIN, FAMILY_COUNT } family;

typedef struct piece {
    size_t start;
    size_t size;
    size_t floor; /* the end of the last matrix below it, where no array may reach */
} piece;

typedef struct vacancy {
    size_t offset;
    bool in_table;
} vacancy;

typedef struct builder {
    graph built;
    const recipe *wanted;
    dice *source;
    size_t lane_size;
    size_t next[LANES];
    size_t floor[LANES];
    size_t pieces_left;
    LIST_OF(piece) pieces[FAMILY_COUNT];
    LIST_OF(vacancy) open_edges;
    bool in_table; /* of the edge that is being filled */
} builder;

#define PAGE ((size_t)sysconf(_SC_PAGESIZE))

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

static uintptr_t address_of(const builder *b, size_t offset) {
    return (uintptr_t)b->built.bytes + offset;
}

/* Often it touches its predecessor. Gives 0 if there is no room. */
static size_t place(builder *b, size_t size, size_t alignment) {
    const size_t gap = dice_chance(b->source, 40) ? 0 : dice_below(b->source, LARGEST_GAP);
    const size_t unit = gap % 2 == 1 && alignment < 16 ? 16 : alignment;
    const size_t first = dice_below(b->source, LANES);
    for (size_t i = 0; i < LANES; i++) {
        const size_t lane = (first + i) % LANES;
        const size_t start = round_up(b->next[lane] + gap, unit);
        if (start + size <= (lane + 1) * b->lane_size) {
            b->next[lane] = start + size;
            for (size_t k = start - gap; k < start + size; k += 8) {
                const uint64_t junk = dice_bits(b->source) | 0x0101010101010101U;
                memcpy(b->built.bytes + k, &junk, start + size - k < 8 ? start + size - k : 8);
            }
            return start;
        }
    }
    return 0;
}

static size_t add_piece(builder *b, family kind, size_t size, size_t alignment) {
    const size_t start = place(b, size, alignment);
    if (start != 0) {
        LIST_ADD(b->pieces[kind], (piece){start, size, b->floor[start / b->lane_size]});
    }
    return start;
}

/* An input hides the directions of all that lies below it, so big graphs get theirs late. */
static bool makes_objects_inputs(builder *b, size_t percent) {
    return b->pieces_left < 150 && dice_chance(b->source, percent);
}

static void open_edge(builder *b, size_t offset, bool in_table) {
    memset(b->built.bytes + offset, 0, sizeof(edge));
    LIST_ADD(b->open_edges, (vacancy){offset, in_table});
}

static void open_node(builder *b, size_t offset, bool tailed) {
    node *fresh = (node *)(b->built.bytes + offset);
    fresh->tailed = tailed;
    fresh->second_is_input = makes_objects_inputs(b, 3);
    open_edge(b, offset + offsetof(node, edges[1]), false);
    open_edge(b, offset + offsetof(node, edges[0]), false);
}

static size_t add_objects(builder *b, size_t kind, size_t count) {
    const family objects = kind == EDGE_TABLE     ? EDGES
                           : kind == EDGE_ALIGNED ? ALIGNED_NODES
                                                  : NODES;
    const size_t size = element_size(kind);
    const size_t start = add_piece(b, objects, count * size, element_alignment(kind));
    for (size_t i = 0; start != 0 && i < count; i++) {
        if (objects == NODES) {
            open_node(b, start + i * size, false);
        } else {
            open_edge(b, start + i * size, objects == EDGES);
        }
    }
    return start;
}

static size_t add_tailed_node(builder *b, size_t count) {
    const size_t start = place(b, sizeof(tailed_node) + count * sizeof(edge), _Alignof(node));
    if (start == 0) {
        return 0;
    }
    LIST_ADD(b->pieces[NODES], (piece){start, sizeof(node), b->floor[start / b->lane_size]});
    ((tailed_node *)(b->built.bytes + start))->count = (int64_t)count;
    open_node(b, start, true);
    for (size_t i = 0; i < count; i++) {
        open_edge(b, start + sizeof(tailed_node) + i * sizeof(edge), false);
    }
    return start;
}

static const piece *pick_piece(builder *b, family kind) {
    const size_t count = b->pieces[kind].count;
    return count == 0 ? NULL : &b->pieces[kind].at[dice_below(b->source, count)];
}

/* Small sizes are the most likely, and every size up to `most` occurs. */
static size_t pick_size(builder *b, size_t most) {
    const size_t bound = dice_chance(b->source, 25) ? most : most / 8;
    return dice_between(b->source, 1, bound == 0 ? 1 : bound);
}

static bool takes_new_piece(builder *b, size_t percent) {
    if (b->pieces_left == 0 || !dice_chance(b->source, percent)) {
        return false;
    }
    b->pieces_left--;
    return true;
}

static void aim(const builder *b, edge *e, size_t offset, size_t count) {
    e->to.bits = offset == 0 ? 0 : address_of(b, offset);
    e->count = (int64_t)count;
}

/* A new array, or one over other pieces and the gaps between them. It may turn out NULL. */
static void aim_at_array(builder *b, edge *e, size_t count) {
    const size_t size = element_size(e->statement);
    if (takes_new_piece(b, 65)) {
        aim(b, e, add_piece(b, PLAIN, count * size, size), count);
        return;
    }
    const piece *under = pick_piece(b, (family)dice_below(b->source, FAMILY_COUNT));
    if (under == NULL) {
        return;
    }
    const size_t end = under->start + under->size;
    const size_t below = under->start - under->floor < 100 ? under->floor : under->start - 100;
    const size_t wish =
        dice_chance(b->source, 40) ? under->start : dice_between(b->source, below, end - 1);
    const size_t start = round_up(wish, size);
    const size_t room = start < end ? (end - start) / size : 0;
    if (room >= count || (room > 0 && e->statement != EDGE_USER)) {
        aim(b, e, start, room < count ? room : count);
    }
}

/* A pointer with count 0: to nothing that is mapped, or to a byte that may be in the copy. */
static void aim_at_nothing(builder *b, edge *e) {
    const piece *under = e->statement == EDGE_PITCHED ? NULL : pick_piece(b, PLAIN);
    const size_t alignment = element_alignment(e->statement);
    e->to.bits = 64 * dice_between(b->source, 1, 4);
    if (under != NULL && under->size > alignment && dice_chance(b->source, 70)) {
        aim(b, e, round_up(under->start, alignment), 0);
    }
}

static void aim_at_matrix(builder *b, edge *e, size_t rows) {
    const size_t width = (size_t)e->extra * sizeof(uint32_t);
    const size_t pitch = width + sizeof(uint32_t) * dice_below(b->source, 4);
    const size_t size = (rows - 1) * pitch + width;
    const size_t start = takes_new_piece(b, 100) ? place(b, size, sizeof(uint32_t)) : 0;
    if (start != 0) {
        b->floor[start / b->lane_size] = start + size;
    }
    e->pitch = pitch == width && dice_chance(b->source, 50) ? 0 : (int32_t)pitch;
    aim(b, e, start, rows);
}

static void tie_cursor(builder *b, edge *e, size_t size) {
    if (e->to.bits != 0 && dice_chance(b->source, 25)) {
        e->tied = 1;
        e->cursor =
            e->to.bits + (dice_chance(b->source, 50) ? size : dice_below(b->source, size + 1));
    }
}

static void fill_array(builder *b, edge *e) {
    const bool pitched = e->statement == EDGE_PITCHED;
    const size_t size = element_size(e->statement);
    const size_t count = pitched                     ? pick_size(b, 12)
                         : e->statement == EDGE_USER ? USER_LENGTH
                                                     : pick_size(b, b->wanted->array_bytes / size);
    e->extra = pitched ? (int64_t)pick_size(b, 70) : 0;
    if (e->direction == SCRATCH || (e->direction == OUTPUT && dice_chance(b->source, 30))) {
        e->count = (int64_t)count;
        e->to.bits = e->direction == SCRATCH ? 0x5a5a5a40 * dice_below(b->source, 2) : 0;
    } else if (pitched) {
        aim_at_matrix(b, e, count);
    } else {
        e->count = (int64_t)count;
        aim_at_array(b, e, count);
        tie_cursor(b, e, (size_t)e->count * size);
    }
    if (e->statement == EDGE_VECTOR) {
        e->extra = (int64_t)dice_between(b->source, 0, (size_t)e->count);
    } else if (e->statement == EDGE_FROM) {
        e->extra = (int64_t)dice_below(b->source, 9) - 4;
        e->to.bits -= e->to.bits == 0 ? 0 : (uintptr_t)e->extra * size;
    }
    b->built.annex_size += count * (size * (pitched ? (size_t)e->extra : 1) + pitched) + 1;
}

/* Text has no zero byte but in its last word, so every suffix is a string of either width. */
static void fill_text(builder *b, edge *e) {
    if (takes_new_piece(b, 60)) {
        const size_t size = sizeof(uint32_t) * pick_size(b, b->wanted->array_bytes / 8);
        const size_t start = add_piece(b, TEXT, size, sizeof(uint32_t));
        if (start != 0) {
            memset(b->built.bytes + start + size - sizeof(uint32_t), 0, sizeof(uint32_t));
        }
    }
    const piece *text = pick_piece(b, TEXT);
    if (text != NULL) {
        const size_t unit = element_size(e->statement);
        const size_t skipped = unit * dice_below(b->source, text->size / unit);
        aim(b, e, text->start + skipped, 0);
        tie_cursor(b, e, unit);
    }
}

static void share_objects(builder *b, edge *e) {
    const size_t size = element_size(e->statement);
    const piece *old = pick_piece(b, e->statement == EDGE_TABLE     ? EDGES
                                     : e->statement == EDGE_ALIGNED ? ALIGNED_NODES
                                                                    : NODES);
    /* Members are described anew on every path to them, so tables do not share tables. */
    if (old != NULL && !(b->in_table && e->statement == EDGE_TABLE)) {
        const size_t first = dice_below(b->source, old->size / size);
        aim(b, e, old->start + first * size, dice_between(b->source, 1, old->size / size - first));
    }
}

static void fill_objects(builder *b, edge *e, bool must_be_new) {
    const bool single = e->statement == EDGE_OBJECT || e->statement == EDGE_INSIDE;
    const size_t count = pick_size(b, b->wanted->group);
    if (!takes_new_piece(b, must_be_new ? 100 : 70)) {
        share_objects(b, e);
    } else if (single && dice_chance(b->source, 15)) {
        aim(b, e, add_tailed_node(b, count - 1), 1);
    } else {
        aim(b, e, add_objects(b, e->statement, single ? 1 : count), count);
    }
    if (e->statement == EDGE_INSIDE) {
        e->extra = (int64_t)dice_below(b->source, sizeof(node));
        e->to.bits += e->to.bits == 0 ? 0 : (uintptr_t)e->extra;
    } else if (e->statement == EDGE_TABLE) {
        e->extra = makes_objects_inputs(b, 10);
    }
}

static void fill_rows(builder *b, edge *e, size_t count, size_t length, size_t null_percent) {
    const size_t size = element_size(e->statement);
    const size_t start = place(b, count * size, element_alignment(e->statement));
    aim(b, e, start, count);
    e->extra = (int64_t)length;
    uintptr_t row = 0;
    for (size_t i = 0; start != 0 && i < count; i++) {
        const size_t row_size = row_length(e, i);
        /* An empty row points at its predecessor's start. */
        if (row_size > 0) {
            const size_t at =
                dice_chance(b->source, null_percent) ? 0 : add_piece(b, PLAIN, row_size, 1);
            row = at == 0 ? 0 : address_of(b, at);
        }
        memcpy(b->built.bytes + start + (i + 1) * size - sizeof row, &row, sizeof row);
    }
}

static bool may_be_empty(const edge *e) {
    return e->direction != SCRATCH &&
           ((e->statement >= EDGE_BYTES && e->statement <= EDGE_FROM) ||
            e->statement == EDGE_OBJECTS ||
            (e->statement >= EDGE_ALIGNED && e->statement <= EDGE_PACKED_ROWS));
}

static void fill_target(builder *b, edge *e, bool must_grow) {
    if (e->statement >= EDGE_HOST_ONLY) {
        e->to.bits = dice_bits(b->source);
        e->extra = (int64_t)(dice_bits(b->source) >> 1U);
    } else if (e->statement == EDGE_NONE || e->statement >= EDGE_REFERENCE) {
        e->to.bits = 0;
    } else if (!must_grow && may_be_empty(e) && dice_chance(b->source, 6)) {
        aim_at_nothing(b, e);
    } else if (!must_grow && e->direction <= INPUT && dice_chance(b->source, 6)) {
        e->count = (int64_t)dice_below(b->source, 100);
    } else if (e->statement >= EDGE_ROWS) {
        if (takes_new_piece(b, 100)) {
            fill_rows(b, e, pick_size(b, b->wanted->group), dice_below(b->source, 30), 10);
        }
    } else if (e->statement >= EDGE_OBJECT) {
        fill_objects(b, e, must_grow);
    } else if (e->statement >= EDGE_STRING) {
        fill_text(b, e);
    } else {
        fill_array(b, e);
    }
}

static void fill_edge(builder *b, size_t offset) {
    edge *e = (edge *)(b->built.bytes + offset);
    const bool must_grow = b->open_edges.count < 2 || dice_chance(b->source, b->wanted->depth / 2);
    e->statement = (uint8_t)(must_grow ? dice_between(b->source, EDGE_OBJECT, EDGE_TABLE)
                                       : dice_below(b->source, STATEMENT_COUNT));
    if (e->statement < EDGE_OBJECT ? dice_chance(b->source, 70)
                                   : makes_objects_inputs(b, must_grow ? 1 : 25)) {
        e->direction = (uint8_t)dice_below(b->source, direction_count(e->statement));
    }
    fill_target(b, e, must_grow);
    /* A pull could not store the pointer to a new output there. */
    if (offset < b->built.read_only_size && e->direction == OUTPUT && e->to.bits == 0) {
        e->direction = BOTH_WAYS;
    }
}

static void grow(builder *b) {
    while (b->open_edges.count > 0) {
        const size_t last = --b->open_edges.count;
        const size_t chosen =
            dice_chance(b->source, b->wanted->depth) ? last : dice_below(b->source, last + 1);
        const vacancy next = b->open_edges.at[chosen];
        b->open_edges.at[chosen] = b->open_edges.at[last];
        b->in_table = next.in_table;
        fill_edge(b, next.offset);
    }
}

static void spread_fan(builder *b) {
    const recipe *wanted = b->wanted;
    edge *e = &((node *)(b->built.bytes + b->built.root))->edges[0];
    e->statement = (uint8_t)wanted->fan_statement;
    b->open_edges.count = 0;
    if (e->statement == EDGE_ROWS) {
        fill_rows(b, e, wanted->fan, wanted->leaf_bytes, 0);
    } else {
        aim(b, e, add_objects(b, e->statement, wanted->fan), wanted->fan);
    }
    CHECK(e->to.bits != 0);
    for (size_t i = 0; i < b->open_edges.count; i += e->statement == EDGE_OBJECTS ? 2 : 1) {
        edge *leaf = (edge *)(b->built.bytes + b->open_edges.at[i].offset);
        leaf->statement = EDGE_BYTES;
        aim(b, leaf, add_piece(b, PLAIN, wanted->leaf_bytes, 1), wanted->leaf_bytes);
        CHECK(leaf->to.bits != 0);
    }
}

/* Each lane's first pieces straddle a page boundary, and one lane's a zone boundary too. */
static void map_lanes(builder *b) {
    const recipe *wanted = b->wanted;
    const size_t fan_bytes = wanted->fan * (wanted->leaf_bytes + 2 * (size_t)LARGEST_GAP);
    const size_t largest = (wanted->roots + wanted->fan) * sizeof(node) + wanted->leaf_bytes;
    b->lane_size = round_up((wanted->bytes + fan_bytes) / LANES + largest, PAGE) + PAGE;
    b->built.size = LANES * b->lane_size;
    b->built.read_only_size = b->lane_size;
    b->built.mapping_size = b->built.size + ZONE;
    b->built.mapping = mmap(NULL, b->built.mapping_size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(b->built.mapping != MAP_FAILED);
    const size_t boundary =
        (uintptr_t)b->built.mapping + dice_below(b->source, LANES) * b->lane_size + PAGE;
    b->built.bytes = (uint8_t *)b->built.mapping + (round_up(boundary, ZONE) - boundary);
    for (size_t lane = 0; lane < LANES; lane++) {
        b->next[lane] = lane * b->lane_size + PAGE - dice_below(b->source, 600);
        b->floor[lane] = b->next[lane];
    }
}

graph graph_build(const recipe *wanted, dice *source) {
    builder b = {.wanted = wanted, .source = source, .pieces_left = wanted->pieces};
    map_lanes(&b);
    b.built.root_count = wanted->roots;
    b.built.root = add_objects(&b, EDGE_OBJECTS, wanted->roots);
    CHECK(b.built.root != 0);
    if (wanted->fan > 0) {
        spread_fan(&b);
    } else {
        grow(&b);
    }
    for (size_t kind = 0; kind < FAMILY_COUNT; kind++) {
        free(b.pieces[kind].at);
    }
    free(b.open_edges.at);
    return b.built;
}

void graph_free(const graph *built) {
    CHECK(munmap(built->mapping, built->mapping_size) == 0);
}
