/* A program written for release 0.1. It uses each macro; layout.c pins the functions under them. */
#include "support/check.h"

#include <ferry/heap.h>
#include <ferry/sim.h>

typedef struct Label {
    size_t length;
    char text[];
} Label;

typedef struct Part Part;
typedef struct Whole Whole;

struct Part {
    int value;
    Whole *owner;
};

struct Whole {
    int count;
    int *input, *output, *scratch, *end, *from_one, *until_zero, *vector, *matrix, *elsewhere;
    size_t pitch;
    void *bytes;
    const char *name;
    Label *label;
    Part member, *parts;
    int *inside;
    FILE *file;
    void *marker;
    int on_device;
};

FERRY_DECLARE(Whole);

FERRY_DESCRIBE(Label, self) {
    FERRY_TAIL(self->text, self->length);
}

FERRY_DESCRIBE(Part, self) {
    if (self->value < 0) {
        FERRY_FAIL("a negative part");
    }
    FERRY_OBJECT(Whole, self->owner);
}

FERRY_DESCRIBE(Whole, self) {
    FERRY_ARRAY(self->input, self->count, FERRY_IN);
    FERRY_ARRAY(self->output, self->count, FERRY_OUT);
    FERRY_ARRAY(self->scratch, self->count, FERRY_SCRATCH);
    FERRY_RELATIVE(self->end, self->input);
    FERRY_ARRAY_FROM(self->from_one, 1, 2);
    FERRY_ARRAY_UNTIL(self->until_zero, i, self->until_zero[i] == 0);
    FERRY_VECTOR(self->vector, 1, 2);
    FERRY_PITCHED(self->matrix, 2, 2, self->pitch);
    FERRY_REFERENCE(self->elsewhere, FERRY_OR_NULL);
    FERRY_BYTES(self->bytes, *(const size_t *)FERRY_USER());
    FERRY_STRING(self->name);
    FERRY_OBJECT(Label, self->label);
    FERRY_MEMBER(Part, self->member);
    FERRY_OBJECTS(Part, self->parts, self->count);
    FERRY_INSIDE(Part, self->inside, offsetof(Part, value));
    FERRY_HOST_ONLY(self->file);
    FERRY_KEEP(self->marker);
    FERRY_DEVICE_AS(self->on_device, 1);
}

typedef struct Rows {
    int *rows[2];
} Rows;

FERRY_DESCRIBE(Rows, self) {
    FERRY_FOR (i, 2) {
        FERRY_ARRAY(self->rows[i], 1);
    }
}

static void sum_up(void *argument) {
    Whole *whole = argument;
    CHECK(ferry_sim_owns(whole->scratch) && whole->parts[1].owner == whole);
    CHECK(whole->file == NULL && whole->elsewhere == NULL && whole->marker == (void *)1);
    CHECK(whole->name[1] == 'b' && whole->label->text[0] == 'c' && whole->pitch == 128);
    whole->output[0] = whole->end[-1] + whole->from_one[2] + whole->until_zero[1] +
                       whole->vector[0] + whole->matrix[128 / sizeof(int)] + *(int *)whole->bytes +
                       *whole->inside + whole->on_device;
}

static void statements(void) {
    int numbers[] = {1, 2, 3, 4, 5, 6, 7, 0, 8, 0, 9, -1};
    int matrix[] = {10, 11, 12, 13};
    Whole whole = {.count = 2, .input = numbers, .end = numbers + 2, .from_one = numbers + 2};
    Part parts[] = {{14, NULL}, {15, &whole}};
    whole.until_zero = numbers + 5;
    whole.vector = numbers + 8;
    whole.bytes = numbers + 10;
    whole.elsewhere = numbers + 11;
    whole.matrix = matrix;
    whole.name = "ab";
    whole.label = zeroed_or_abort(1, sizeof(Label) + 1);
    whole.label->length = 1;
    whole.label->text[0] = 'c';
    whole.parts = parts;
    whole.inside = &parts[1].value;
    whole.file = stdout;
    whole.marker = (void *)1;

    size_t byte_count = sizeof(int);
    ferry_options options = FERRY_OPTIONS_INIT;
    options.user = &byte_count;
    ferry_copy *copy = NULL;
    FERRY_MUST(FERRY_UPLOAD(&copy, Whole, &whole, 1, &options));
    CHECK_OK(ferry_sim_launch(sum_up, FERRY_DEVICE(copy, &whole)));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(whole.output[0] == 2 + 5 + 7 + 8 + 12 + 9 + 15 + 1);
    ferry_free(copy);

    parts[0].value = -1;
    CHECK(ferry_upload(&copy, FERRY_TYPE(Whole), &whole, 1, &options) == FERRY_E_DESCRIPTION);
    CHECK_SAYS("a negative part");
    free(whole.output);
    free(whole.label);
}

static void transfers(void) {
    int numbers[] = {1, 2};
    Rows rows = {{&numbers[0], &numbers[1]}};
    ferry_context_options settings = FERRY_CONTEXT_OPTIONS_INIT;
    settings.backend = "sim";
    ferry_options options = FERRY_OPTIONS_INIT;
    CHECK_OK(ferry_context_create(&options.context, &settings));

    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Rows, &rows, 1, &options));
    numbers[0] = 3;
    CHECK_OK(ferry_push(copy, FERRY_SAME_SHAPE));
    numbers[1] = 4;
    CHECK_OK(ferry_push(copy, FERRY_NEW_ONLY));

    Rows value;
    CHECK_OK(FERRY_VALUE(copy, &rows, &value));
    CHECK(FERRY_HOST(copy, value.rows[1]) == &numbers[1]);

    Rows *twin = NULL;
    CHECK_OK(FERRY_DOWNLOAD(&twin, Rows, FERRY_DEVICE(copy, &rows), 1, &options));
    CHECK(*twin->rows[0] == 3 && *twin->rows[1] == 2);
    CHECK_OK(FERRY_DESTROY(Rows, twin, 1, &options));
    ferry_free_async(copy);
    ferry_context_destroy(options.context);
}

static void allocate_on_device(void *heap) {
    CHECK(ferry_sim_owns(ferry_heap_alloc(*(ferry_heap *)heap, 16)));
}

static void heap(void) {
    ferry_heap created;
    CHECK_OK(ferry_heap_create(&created, 64, NULL));
    CHECK_OK(ferry_sim_launch(allocate_on_device, &created));
    ferry_heap_destroy(created);
}

_Static_assert(FERRY_VERSION_MINOR * 1000 + FERRY_VERSION_PATCH >= 1000, "older than 0.1.0");

TEST_MAIN(TEST_CASE(statements), TEST_CASE(transfers), TEST_CASE(heap))
