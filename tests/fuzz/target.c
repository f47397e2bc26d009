/* Builds a structure from the input, mistakes included, and takes it through a sequence of calls
 * and faulty kernels that the input chooses too. */
#include "fuzz/target.h"

#include "fuzz/field.h"
#include "property/descriptions.h"
#include "support/batch.h"

#include <ferry/sim.h>

enum { MOST_BYTES = 4 << 20, SPARE_BYTES = 8 * sizeof(node), STRAY_POINTER = 128 };

/* What lasts from one input to the next. */
typedef struct rig {
    field ground;
    ferry_context *alone;
    ferry_context *threaded;
    FILE *sink;
} rig;

typedef struct episode {
    const field *ground;
    FILE *sink;
    dice source;
    shape_user user;
    ferry_options options;
    ferry_copy *copy;
    judgement sent; /* the structure at the last transfer, if `sent_is_known` */
    bool sent_is_known;
    bool untouched; /* nothing has changed on either side since that transfer */
    bool kernel_has_run;
    uint64_t spare; /* device memory from a kernel's malloc */
    ferry_copy *stranger;
} episode;

typedef struct snapshot {
    uint64_t addresses[EDGE_COUNT];
    edge edges[EDGE_COUNT];
} snapshot;

static ferry_context *create_context(unsigned threads) {
    ferry_context_options options = FERRY_CONTEXT_OPTIONS_INIT;
    options.backend = device_backend();
    options.threads = threads;
    options.max_bytes = MOST_BYTES;
    ferry_context *context = NULL;
    CHECK_OK(ferry_context_create(&context, &options));
    return context;
}

static const rig *the_rig(void) {
    static rig shared;
    if (shared.sink == NULL) {
        field_create(&shared.ground);
        shared.alone = create_context(1);
        shared.threaded = create_context(3);
        shared.sink = fopen("/dev/null", "w");
        CHECK(shared.sink != NULL);
    }
    return &shared;
}

static const node *root_of(const episode *s) {
    return (const node *)s->ground->start[NODES];
}

/* Nothing here is a wrong call or a fault of the machine, so only the data can be blamed. */
static bool succeeded(ferry_status status) {
    if (status != FERRY_OK) {
        CHECK(status >= FERRY_E_POINTER && status <= FERRY_E_LIMIT);
        CHECK(status == FERRY_E_LIMIT || strstr(ferry_error(), "node") != NULL);
    }
    return status == FERRY_OK;
}

/* 0 unless the whole edge is in the copy. */
static uint64_t device_address(const episode *s, const edge *e) {
    const uint8_t *first = FERRY_DEVICE(s->copy, (const uint8_t *)e);
    for (size_t i = 1; first != NULL && i < sizeof *e; i++) {
        if (FERRY_DEVICE(s->copy, (const uint8_t *)e + i) != first + i) {
            return 0;
        }
    }
    return (uintptr_t)first;
}

static snapshot *take_snapshot(const episode *s) {
    snapshot *taken = NEW(snapshot, 1);
    batch reads = {0};
    for (size_t i = 0; i < EDGE_COUNT - TABLE_COUNT + 4; i++) {
        taken->addresses[i] = device_address(s, s->ground->edges[i]);
        if (taken->addresses[i] != 0) {
            batch_read(&reads, &taken->edges[i], taken->addresses[i], sizeof(edge));
        }
    }
    batch_run(&reads);
    return taken;
}

static void check_device_is_as(const episode *s, const snapshot *before) {
    snapshot *after = take_snapshot(s);
    CHECK(memcmp(before, after, sizeof *after) == 0);
    free(after);
}

static bool check_sending(episode *s, ferry_status status) {
    const judgement ruling = judge(s->ground);
    const bool accepted = succeeded(status);
    CHECK(ruling.outcome != (accepted ? WRONG : LEGAL));
    CHECK(field_is_as_saved(s->ground));
    if (accepted) {
        s->sent = ruling;
        s->sent_is_known = true;
        s->untouched = true;
    }
    return accepted;
}

static void check_refused_alone(const episode *s, ferry_status status) {
    char *message = strdup(ferry_error());
    ferry_options options = s->options;
    options.context = the_rig()->alone;
    ferry_copy *copy = NULL;
    CHECK(message != NULL && FERRY_UPLOAD(&copy, node, root_of(s), 1, &options) == status);
    CHECK(status == FERRY_E_LIMIT || strcmp(message, ferry_error()) == 0);
    free(message);
}

static bool upload(episode *s) {
    s->copy = (ferry_copy *)s;
    const ferry_status status = FERRY_UPLOAD(&s->copy, node, root_of(s), 1, &s->options);
    if (check_sending(s, status)) {
        return true;
    }
    CHECK(s->copy == NULL);
    check_refused_alone(s, status);
    return false;
}

/* Whatever a pull left on the host is undone first: it may hold anything that a kernel stored. */
static void edit_on_host(episode *s) {
    field_restore(s->ground);
    field_edit(s->ground, &s->source);
    field_save(s->ground);
    s->untouched = false;
    s->sent_is_known = false;
}

static void push(episode *s) {
    const unsigned flags = dice_chance(&s->source, 70) ? 0 : FERRY_NEW_ONLY;
    snapshot *before = take_snapshot(s);
    field_restore(s->ground);
    if (!check_sending(s, ferry_push(s->copy, flags))) {
        check_device_is_as(s, before);
    } else if (flags == FERRY_NEW_ONLY) {
        s->untouched = false;
    }
    free(before);
}

static void check_no_device_pointers(const episode *s) {
    for (size_t i = 0; s->sent_is_known && i < EDGE_COUNT; i++) {
        const edge *e = s->ground->edges[i];
        const region where = i < 2 * (size_t)NODE_COUNT     ? NODES
                             : i < EDGE_COUNT - TABLE_COUNT ? TAILED
                                                            : TABLE;
        const edge *sent = (const edge *)(s->ground->saved[where] +
                                          ((const uint8_t *)e - s->ground->start[where]));
        if (s->sent.reached[i] && sent->statement != EDGE_NONE &&
            sent->statement < EDGE_HOST_ONLY) {
            CHECK(!ferry_sim_owns(e->to.any));
        }
    }
}

static ferry_status pull_with(episode *s, unsigned flags) {
    snapshot *before = take_snapshot(s);
    const ferry_status status = ferry_pull(s->copy, flags);
    if (!succeeded(status)) {
        CHECK(!s->untouched || s->sent.outcome != LEGAL);
        check_device_is_as(s, before);
        check_no_device_pointers(s);
    } else if (s->untouched && s->sent.outcome == LEGAL) {
        CHECK(s->sent.has_outputs || field_is_as_saved(s->ground));
    } else {
        s->sent_is_known = false;
    }
    free(before);
    return status;
}

static void pull(episode *s) {
    (void)pull_with(s, s->untouched && dice_chance(&s->source, 30) ? FERRY_SAME_SHAPE : 0);
}

static void store(episode *s, uint64_t address, const void *bytes, size_t size) {
    batch writes = {0};
    batch_write(&writes, address, bytes, size);
    batch_run(&writes);
    s->kernel_has_run = true;
    s->untouched = false;
}

static uintptr_t pick_device_pointer(episode *s, const edge *e) {
    const uintptr_t in_copy = (uintptr_t)FERRY_DEVICE(s->copy, e->to.any);
    if (in_copy != 0 && dice_chance(&s->source, 80)) {
        return in_copy;
    }
    const uintptr_t inside = e->statement == EDGE_INSIDE ? (uintptr_t)e->extra : 0;
    const uintptr_t stranger = (uintptr_t)FERRY_DEVICE(s->stranger, (void *)&s->user.length);
    const uintptr_t choices[] = {s->spare + inside, s->spare + inside, 0, e->to.bits, stranger};
    return DICE_PICK(&s->source, choices);
}

static void kernel_stores_edge(episode *s) {
    const size_t number = pick_edge(&s->source);
    const uint64_t address = device_address(s, s->ground->edges[number]);
    edge e = make_edge(s->ground, number, &s->source);
    const uintptr_t target = pick_device_pointer(s, &e);
    e.cursor += e.tied ? target - e.to.bits : 0;
    e.to.bits = target;
    if (address != 0) {
        store(s, address, &e, sizeof e);
    }
}

static void kernel_stores_length(episode *s) {
    const uint64_t address = device_address(s, s->ground->edges[pick_edge(&s->source)]);
    const int64_t count = dice_chance(&s->source, 60) ? (int64_t)dice_below(&s->source, 8)
                                                      : pick_wrong_count(&s->source);
    if (address != 0) {
        store(s, address + offsetof(edge, count), &count, sizeof count);
    }
}

/* In the root, where it cannot be missed. */
static void kernel_makes_sure_mistake(episode *s) {
    const uint64_t address = device_address(s, s->ground->edges[0]);
    const edge mistakes[] = {
        {EDGE_WORDS, .count = 1, .to.bits = STRAY_POINTER},
        {EDGE_OBJECT, .to.any = s->ground->start[NODES]},
        {EDGE_BYTES, .count = 1, .to.any = FERRY_DEVICE(s->stranger, &s->user.length)},
        {EDGE_WORDS, .count = -1, .to.bits = s->spare},
        {EDGE_VECTOR, .count = 1, .extra = 2, .to.bits = s->spare},
        {EDGE_BYTES, .count = MOST_BYTES / 2, .to.bits = address},
        {.statement = STATEMENT_COUNT}};
    store(s, address, &DICE_PICK(&s->source, mistakes), sizeof(edge));
    CHECK(s->options.flags == FERRY_IN || pull_with(s, 0) != FERRY_OK);
}

static void move_range(episode *s) {
    const region where = (region)dice_below(&s->source, REGION_COUNT);
    const size_t start = dice_below(&s->source, 200);
    const size_t size = dice_chance(&s->source, 90) ? dice_below(&s->source, 100)
                                                    : (size_t)pick_wrong_count(&s->source);
    const uint8_t *host = s->ground->start[where] + start;
    const bool outside = size > 0 && FERRY_DEVICE(s->copy, host) == NULL;
    const ferry_status status = ferry_pull_range(s->copy, host, size);
    CHECK(status == FERRY_E_ARGUMENT || (!outside && status <= FERRY_E_POINTER));
    CHECK(ferry_push_range(s->copy, host, size) == FERRY_E_ARGUMENT || !outside);
    s->untouched = false;
}

static void download(episode *s) {
    const size_t held = s->user.book.open_count;
    ferry_options options = s->options;
    options.flags = 0;
    node *built = (node *)s;
    if (succeeded(FERRY_DOWNLOAD(&built, node, FERRY_DEVICE(s->copy, root_of(s)), 1, &options))) {
        CHECK(ledger_find(&s->user.book, (uintptr_t)built) != NULL);
        const size_t built_count = s->user.book.open_count;
        /* A kernel's wrong length can lay a tag over a pointer, whose bytes the download changes.
         */
        if (!succeeded(FERRY_DESTROY(node, built, 1, &options))) {
            CHECK(s->kernel_has_run && s->user.book.open_count == built_count);
            return;
        }
    } else {
        CHECK(built == NULL && (!s->untouched || s->sent.outcome != LEGAL));
    }
    CHECK(s->user.book.open_count == held);
}

static void inspect(episode *s) {
    const bool sound = s->untouched && s->sent.outcome == LEGAL;
    CHECK(ferry_verify(s->copy) <= FERRY_E_LIMIT);
    CHECK(succeeded(ferry_write_report(s->copy, s->sink)) || !sound);
    CHECK(succeeded(ferry_write_dot(s->copy, s->sink)) || !sound);
}

typedef int64_t plain;
FERRY_DESCRIBE(plain, self) {}

static void run_steps(episode *s) {
    static void (*const steps[])(episode *) = {pull,
                                               pull,
                                               push,
                                               push,
                                               edit_on_host,
                                               edit_on_host,
                                               download,
                                               kernel_stores_edge,
                                               inspect,
                                               move_range,
                                               kernel_stores_edge,
                                               kernel_stores_length,
                                               kernel_makes_sure_mistake};
    static const uint8_t zeros[SPARE_BYTES];
    batch work = {0};
    batch_allocate(&work, ORDER_MALLOC, &s->spare, SPARE_BYTES);
    batch_run(&work);
    batch_write(&work, s->spare, zeros, SPARE_BYTES);
    batch_run(&work);
    CHECK_OK(FERRY_UPLOAD(&s->stranger, plain, &s->user.length, 1, &s->options));
    for (size_t left = dice_between(&s->source, 1, 12); left > 0; left--) {
        DICE_PICK(&s->source, steps)(s);
    }
    ferry_free(s->stranger);
    batch_free(&work, s->spare);
    batch_run(&work);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
    const rig *shared = the_rig();
    episode s = {.ground = &shared->ground,
                 .sink = shared->sink,
                 .source = {.script = input, .script_size = size},
                 .user.length = USER_LENGTH,
                 .options = FERRY_OPTIONS_INIT};
    s.options.context = shared->threaded;
    s.options.flags = dice_chance(&s.source, 90) ? 0 : FERRY_IN;
    ledger_attach(&s.user.book, &s.options);
    field_clear(s.ground, &s.source);
    for (size_t left = dice_between(&s.source, 1, 24); left > 0; left--) {
        field_edit(s.ground, &s.source);
    }
    field_save(s.ground);
    if (upload(&s)) {
        run_steps(&s);
    }
    ferry_free(s.copy);
    (void)ledger_close(&s.user.book);
    return 0;
}
