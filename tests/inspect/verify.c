/* What ferry_verify finds, and what it must not mistake for a pointer. */
#include "unit/fixtures.h"

#include <sys/mman.h>

/* Aligned like a block from malloc, and never on a round number, so that it counts as an address
 * wherever the program is loaded. */
static void *host_address(void) {
    static _Alignas(64) char memory[128];
    return memory + ((uintptr_t)(memory + 16) % 10000 == 0 ? 32 : 16);
}

static ferry_status verdict(const ferry_type *type, const void *host) {
    ferry_copy *copy = uploaded(type, host, NULL);
    const ferry_status status = ferry_verify(copy);
    ferry_free(copy);
    return status;
}

#define CHECK_CLEAN(Type, host) CHECK_OK(verdict(FERRY_TYPE(Type), host))
#define CHECK_FOUND(Type, host) CHECK(verdict(FERRY_TYPE(Type), host) == FERRY_E_DESCRIPTION)

typedef struct Cell {
    struct Cell *next;
    uint64_t word;
} Cell;

FERRY_DESCRIBE(Cell, self) {
    FERRY_OBJECT(Cell, self->next);
}

typedef struct Grid {
    Cell corner;
    int count;
    Cell *cells;
} Grid;

FERRY_DESCRIBE(Grid, self) {
    FERRY_MEMBER(Cell, self->corner);
    FERRY_OBJECTS(Cell, self->cells, self->count);
}

static void forgotten_members(void) {
    Cell cells[40] = {{0}};
    Grid grid = {.count = 40, .cells = cells};
    CHECK_CLEAN(Grid, &grid);
    cells[17].word = cells[30].word = (uintptr_t)host_address();
    CHECK_FOUND(Grid, &grid);
    CHECK_SAYS("Grid.cells[17]: offset 8 of Cell holds the host address 0x");
    CHECK_SAYS("FERRY_HOST_ONLY or FERRY_KEEP (verify.c:");
    grid.corner.word = (uintptr_t)host_address();
    CHECK_FOUND(Grid, &grid);
    CHECK_SAYS("Grid.corner: offset 8 of Cell");
    CHECK_FOUND(Cell, &cells[17]);
    CHECK(strncmp(ferry_error(), "Cell: offset 8 of Cell", 22) == 0);
}

static void far_down_a_list(void) {
    Node *nodes = make_chain(20000);
    nodes[19999].key = (int64_t)(uintptr_t)host_address();
    for (int i = 0; i < 19999; i++) {
        nodes[i].key = 0;
    }
    CHECK_FOUND(Node, nodes);
    CHECK_SAYS("more links");
    CHECK_SAYS(".next: offset 8 of Node");
    free(nodes);
}

typedef Table FlatTable;

FERRY_DESCRIBE(FlatTable, self) {
    FERRY_ARRAY(self->rows, self->count);
}

static void array_of_structs_that_hold_pointers(void) {
    Span rows[5] = {[3] = {1, host_address()}};
    const Table table = {5, rows};
    CHECK_CLEAN(Table, &table);
    CHECK_FOUND(FlatTable, &table);
    CHECK_SAYS("FlatTable.rows: offset 8 of element 3 ");
    CHECK_SAYS("FERRY_OBJECTS");
    CHECK_SAYS("(verify.c:");
}

typedef struct Rows {
    int declared;
    int **rows; /* 1-based */
} Rows;

FERRY_DESCRIBE(Rows, self) {
    FERRY_ARRAY_FROM(self->rows, 1, 20);
    FERRY_FOR (i, self->declared) {
        FERRY_ARRAY(self->rows[i + 1], 1);
    }
}

static void loop_that_stops_early(void) {
    int *pointers[21];
    for (int i = 0; i < 21; i++) {
        pointers[i] = host_address();
    }
    Rows rows = {20, pointers};
    CHECK_CLEAN(Rows, &rows);
    rows.declared = 19;
    CHECK_FOUND(Rows, &rows);
    CHECK_SAYS("Rows.rows: offset 0 of element 20 ");
}

typedef struct Bag {
    int64_t count;
    void *items[];
} Bag;

FERRY_DESCRIBE(Bag, self) {
    FERRY_TAIL(self->items, self->count);
}

typedef struct Digits {
    int64_t count;
    uint64_t items[];
} Digits;

FERRY_DESCRIBE(Digits, self) {
    FERRY_TAIL(self->items, self->count);
}

static void tails(void) {
    uint64_t *words = NEW(uint64_t, 4);
    words[0] = 3;
    words[3] = (uintptr_t)host_address();
    CHECK_CLEAN(Digits, words);
    CHECK_FOUND(Bag, words);
    CHECK_SAYS("Bag.items: offset 0 of element 2 ");
    free(words);
}

/* The parent declares a member of its child, after the child has been met. */
typedef struct Deliberate {
    Cell *child;
    void *kept;
    void *hidden;
    void *replaced[2];
    uint64_t *numbers;
    Span *spans;
} Deliberate;

FERRY_DESCRIBE(Deliberate, self) {
    FERRY_OBJECT(Cell, self->child);
    FERRY_KEEP(self->child->word);
    FERRY_KEEP(self->kept);
    FERRY_HOST_ONLY(self->hidden);
    FERRY_DEVICE_AS(self->replaced[1], self->replaced[1]);
    FERRY_ARRAY(self->numbers, 1);
    FERRY_VECTOR(self->spans, 1, 2);
}

static void declared_addresses_and_numbers(void) {
    void *address = host_address();
    Cell child = {NULL, (uintptr_t)address};
    uint64_t number = (uintptr_t)address;
    Span spans[2] = {[1] = {1, address}};
    Deliberate all = {&child, address, address, {NULL, address}, &number, spans};
    CHECK_CLEAN(Deliberate, &all);
    all.replaced[0] = address;
    CHECK_FOUND(Deliberate, &all);
    CHECK_SAYS("offset 24 of Deliberate");
}

/* As with padding behind a flag, where a few objects lie on what was a pointer once. */
static void a_few_addresses_among_numbers(void) {
    Cell cells[40] = {{0}};
    const Grid grid = {.count = 40, .cells = cells};
    for (int i = 0; i < 40; i++) {
        cells[i].word = i < 9 ? (uintptr_t)host_address() : 1;
    }
    CHECK_CLEAN(Grid, &grid);
    cells[9].word = (uintptr_t)host_address();
    CHECK_FOUND(Grid, &grid);
}

static void a_small_int_before_stale_padding(void) {
    const uint64_t half = (uint64_t)1 << 32;
    char *wide =
        mmap(NULL, 2 * half, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(wide != MAP_FAILED);
    const uint64_t upper_half = ((uintptr_t)wide + half) / half * half;
    Cell cell = {0};
    const Grid grid = {.count = 1, .cells = &cell};
    for (uint64_t number = 0; number < 4; number++) {
        cell.word = upper_half + number;
        CHECK_CLEAN(Grid, &grid);
    }
    cell.word = upper_half + 32;
    CHECK_FOUND(Grid, &grid);
    CHECK(munmap(wide, 2 * half) == 0);
}

typedef struct Variant {
    struct Variant *next;
    int64_t has_value;
    int *value;
} Variant;

FERRY_DESCRIBE(Variant, self) {
    FERRY_OBJECT(Variant, self->next);
    if (self->has_value) {
        FERRY_ARRAY(self->value, 1);
    }
}

static void stale_address_in_an_inactive_member(void) {
    Variant variants[10];
    for (int i = 0; i < 10; i++) {
        variants[i] = (Variant){i < 9 ? &variants[i + 1] : NULL, i != 4, host_address()};
    }
    CHECK_CLEAN(Variant, variants);
}

static void counts_that_hit_low_memory(void) {
    const size_t size = 1 << 20;
    void *wanted = (void *)(uintptr_t)0x70000000;
    void *low = mmap(wanted, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(low == wanted);
    const uint64_t counts[] = {0x70000000, 0x70010000, 1879050000, 0x70000007};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        CHECK_CLEAN(Cell, (&(Cell){NULL, counts[i]}));
    }
    CHECK_FOUND(Cell, (&(Cell){NULL, 0x70000010}));
    CHECK(munmap(low, size) == 0);
}

/* These lie in AddressSanitizer's and ThreadSanitizer's shadow. */
static void pairs_of_small_integers(void) {
    for (uint64_t high = 1; high < 4096; high += 250) {
        CHECK_CLEAN(Cell, (&(Cell){NULL, high << 32 | 16}));
    }
}

typedef struct Window {
    struct Window *next;
    int64_t count;
    Span *spans;
} Window;

FERRY_DESCRIBE(Window, self) {
    FERRY_OBJECT(Window, self->next);
    FERRY_ARRAY(self->spans, self->count);
}

/* A word votes once, however many arrays cover it. */
static void overlapping_arrays(void) {
    Window windows[50];
    Span spans[50];
    for (int i = 0; i < 50; i++) {
        windows[i] = (Window){i < 49 ? &windows[i + 1] : NULL, 50 - i, &spans[i]};
        spans[i] = (Span){i < 46 ? 1 : (int64_t)(uintptr_t)host_address(), NULL};
    }
    CHECK_CLEAN(Window, windows);
    spans[49].values = host_address();
    CHECK_FOUND(Window, windows);
    CHECK_SAYS("offset 8 of element 0 ");
}

static void asked_for_by_the_environment(void) {
    Cell cell = {NULL, 0};
    CHECK(setenv("FERRY_VERIFY", "1", 1) == 0);
    ferry_copy *copy = UPLOADED(Cell, &cell);
    cell.word = (uintptr_t)host_address();
    CHECK(ferry_push(copy, 0) == FERRY_E_DESCRIPTION);
    CHECK_SAYS("offset 8 of Cell");
    ferry_free(copy);
    CHECK(REFUSAL(Cell, &cell) == FERRY_E_DESCRIPTION);
    CHECK_SAYS("offset 8 of Cell");
}

static void the_host_may_be_gone(void) {
    const Table table = make_table(10, 3);
    ferry_copy *copy = UPLOADED(Table, &table);
    free_table(table);
    CHECK_OK(ferry_verify(copy));
    ferry_free(copy);
}

TEST_MAIN(TEST_CASE(forgotten_members), TEST_CASE(far_down_a_list),
          TEST_CASE(array_of_structs_that_hold_pointers), TEST_CASE(loop_that_stops_early),
          TEST_CASE(tails), TEST_CASE(declared_addresses_and_numbers),
          TEST_CASE(a_few_addresses_among_numbers), TEST_CASE(a_small_int_before_stale_padding),
          TEST_CASE(stale_address_in_an_inactive_member), TEST_CASE(counts_that_hit_low_memory),
          TEST_CASE(pairs_of_small_integers), TEST_CASE(overlapping_arrays),
          TEST_CASE(asked_for_by_the_environment), TEST_CASE(the_host_may_be_gone))
