/* The statements for members that do not travel as they are, FERRY_FAIL and FERRY_USER. */
#include "fixtures.h"

typedef struct Worker {
    FILE *log;
    char lock[5];
    char after_lock;
    int handle;
    int step;
    void *marker;
} Worker;

FERRY_DESCRIBE(Worker, self) {
    FERRY_HOST_ONLY(self->log);
    FERRY_HOST_ONLY(self->lock);
    FERRY_DEVICE_AS(self->handle, self->handle + 100);
    FERRY_DEVICE_AS(self->step, self->step);
    FERRY_KEEP(self->marker);
}

static Worker make_worker(void) {
    return (Worker){stderr, "held", 'x', 1, 2, wild_pointer()};
}

static void a_host_only_member_is_zero_on_the_device_and_left_alone(void) {
    Worker worker = make_worker();
    ferry_copy *copy = UPLOADED(Worker, &worker);
    CHECK(GET(copy, worker.log) == NULL && GET(copy, worker.lock[3]) == 0);
    CHECK(GET(copy, worker.after_lock) == 'x');
    SET(copy, worker.lock[0], 'd');
    SET(copy, worker.after_lock, 'y');
    worker.log = stdout;
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(worker.log == stdout && strcmp(worker.lock, "held") == 0 && worker.after_lock == 'y');
    ferry_free(copy);
}

static void each_upload_and_push_gives_the_device_its_value(void) {
    const unsigned pushes[] = {0, FERRY_SAME_SHAPE};
    Worker worker = make_worker();
    ferry_copy *copy = UPLOADED(Worker, &worker);
    CHECK(GET(copy, worker.handle) == 101 && GET(copy, worker.step) == 2);
    SET(copy, worker.step, 20);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(worker.handle == 1 && worker.step == 2);
    for (size_t i = 0; i < 2; i++) {
        worker.handle++;
        CHECK_OK(ferry_push(copy, pushes[i]));
        CHECK(GET(copy, worker.handle) == worker.handle + 100 && GET(copy, worker.step) == 2);
    }
    ferry_free(copy);
}

static void kept_bits_travel_unchanged_both_ways(void) {
    Worker worker = make_worker();
    ferry_copy *copy = UPLOADED(Worker, &worker);
    CHECK(GET(copy, worker.marker) == wild_pointer());
    SET(copy, worker.marker, FERRY_DEVICE(copy, &worker));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(worker.marker == FERRY_DEVICE(copy, &worker));
    ferry_free(copy);
}

static void a_download_has_zeros_for_members_that_do_not_travel(void) {
    Worker worker = make_worker();
    Worker *twin = NULL;
    ferry_copy *copy = UPLOADED(Worker, &worker);
    SET(copy, worker.lock[0], 'd');
    CHECK_OK(FERRY_DOWNLOAD(&twin, Worker, FERRY_DEVICE(copy, &worker), 1, NULL));
    CHECK(twin->log == NULL && twin->lock[0] == 0 && twin->handle == 0 && twin->step == 0);
    CHECK(twin->after_lock == 'x' && twin->marker == wild_pointer());
    CHECK_OK(FERRY_DESTROY(Worker, twin, 1, NULL));
    ferry_free(copy);
}

typedef struct Variant {
    enum { NUMBER, SPAN, UNKNOWN } tag;
    union {
        int64_t number;
        int *values;
    } as;
} Variant;

FERRY_DESCRIBE(Variant, self) {
    if (self->tag == SPAN) {
        FERRY_ARRAY(self->as.values, 2);
    } else if (self->tag != NUMBER) {
        FERRY_FAIL("unknown tag %s%n");
    }
}

static void a_description_can_refuse_in_its_own_words(void) {
    Variant variant = {UNKNOWN, {0}};
    CHECK(REFUSAL(Variant, &variant) == FERRY_E_DESCRIPTION);
    CHECK_SAYS("Variant");
    CHECK_SAYS("unknown tag %s%n");
}

static void pulls_and_pushes_follow_a_changed_tag(void) {
    int values[2] = {1, 2};
    Variant variant = {SPAN, {.values = values}};
    ferry_copy *copy = UPLOADED(Variant, &variant);
    const int64_t like_a_pointer = GET(copy, variant.as.number) + (int64_t)sizeof(int);
    SET(copy, variant.as.number, like_a_pointer);
    SET(copy, variant.tag, NUMBER);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(variant.tag == NUMBER && variant.as.number == like_a_pointer);
    variant = (Variant){SPAN, {.values = values}};
    CHECK_OK(ferry_push(copy, 0));
    CHECK(TRANSLATED(copy, variant.as.values) && GET(copy, values[1]) == 2);
    ferry_free(copy);
}

typedef struct Samples {
    int *values;
} Samples;

FERRY_DESCRIBE(Samples, self) {
    FERRY_ARRAY(self->values, *(const int *)FERRY_USER());
}

static void a_length_may_come_from_the_options(void) {
    int values[4] = {1, 2, 3, 4};
    int count = 2;
    Samples samples = {values};
    ferry_options options = FERRY_OPTIONS_INIT;
    options.user = &count;
    ferry_copy *copy = uploaded(FERRY_TYPE(Samples), &samples, &options);
    CHECK(GET(copy, values[1]) == 2 && FERRY_DEVICE(copy, &values[2]) == NULL);
    options.user = NULL;
    count = 4;
    CHECK_OK(ferry_push(copy, 0));
    CHECK(GET(copy, values[3]) == 4);
    ferry_free(copy);
}

typedef struct __attribute__((packed)) Packed {
    char tag;
    char *text;
} Packed;

FERRY_DESCRIBE(Packed, self) {
    FERRY_STRING(self->text);
}

static void a_pointer_in_a_packed_struct_travels(void) {
    char text[3] = "ab";
    Packed packed = {'p', text};
    Packed value = {0, NULL};
    ferry_copy *copy = UPLOADED(Packed, &packed);
    CHECK_OK(FERRY_VALUE(copy, &packed, &value));
    CHECK(value.tag == 'p' && value.text == FERRY_DEVICE(copy, text));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(packed.text == text);
    ferry_free(copy);
}

TEST_MAIN(TEST_CASE(a_host_only_member_is_zero_on_the_device_and_left_alone),
          TEST_CASE(each_upload_and_push_gives_the_device_its_value),
          TEST_CASE(kept_bits_travel_unchanged_both_ways),
          TEST_CASE(a_download_has_zeros_for_members_that_do_not_travel),
          TEST_CASE(a_description_can_refuse_in_its_own_words),
          TEST_CASE(pulls_and_pushes_follow_a_changed_tag),
          TEST_CASE(a_length_may_come_from_the_options),
          TEST_CASE(a_pointer_in_a_packed_struct_travels))
