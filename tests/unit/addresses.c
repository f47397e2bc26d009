/* FERRY_DEVICE, FERRY_HOST, FERRY_VALUE and ferry_measure. */
#include "fixtures.h"

static void every_byte_of_the_copy_translates_both_ways(void) {
    int values[8] = {0};
    Span span = {4, &values[2]};
    ferry_copy *copy = UPLOADED(Span, &span);
    const char *host = (const char *)span.values;
    const char *device = (const char *)GET(copy, span.values);
    for (size_t i = 0; i < 4 * sizeof(int); i++) {
        CHECK(FERRY_DEVICE(copy, host + i) == device + i);
        CHECK(FERRY_HOST(copy, device + i) == host + i);
    }
    ferry_free(copy);
}

static void other_addresses_give_null(void) {
    int values[8] = {0};
    Span span = {4, &values[2]};
    ferry_copy *copy = UPLOADED(Span, &span);
    ferry_copy *other = UPLOADED(Span, &span);
    CHECK(FERRY_DEVICE(copy, &values[1]) == NULL && FERRY_DEVICE(copy, &values[6]) == NULL);
    CHECK(FERRY_DEVICE(copy, (int *)NULL) == NULL && FERRY_HOST(copy, (int *)NULL) == NULL);
    CHECK(FERRY_DEVICE(copy, FERRY_DEVICE(copy, &span)) == NULL);
    CHECK(FERRY_HOST(copy, &span) == NULL);
    CHECK(FERRY_HOST(copy, FERRY_DEVICE(other, &span)) == NULL);
    CHECK(FERRY_DEVICE(NULL, &span) == NULL && FERRY_HOST(NULL, &span) == NULL);
    ferry_free(other);
    ferry_free(copy);
}

static void a_value_has_the_current_bytes_of_the_device(void) {
    int values[4] = {0};
    Span span = {4, values};
    Span value = {0, NULL};
    ferry_copy *copy = UPLOADED(Span, &span);
    SET(copy, span.count, 3);
    CHECK_OK(FERRY_VALUE(copy, &span, &value));
    CHECK(value.count == 3 && value.values == FERRY_DEVICE(copy, values));
    CHECK(span.count == 4 && span.values == values);
    ferry_free(copy);
}

static void a_value_must_lie_wholly_in_the_copy(void) {
    int values[4] = {0};
    int value[4] = {0};
    Span span = {3, values};
    ferry_copy *copy = UPLOADED(Span, &span);
    CHECK(FERRY_VALUE(copy, &values[3], &value[0]) == FERRY_E_ARGUMENT);
    CHECK(FERRY_VALUE(copy, &values, &value) == FERRY_E_ARGUMENT);
    ferry_free(copy);
}

static void shared_bytes_are_measured_once(void) {
    Table table = make_table(1, 100);
    Pair pair = {table.rows[0], {50, table.rows[0].values + 10}};
    ferry_copy *copy = UPLOADED(Pair, &pair);
    const uint64_t payload = sizeof pair + 100 * sizeof(int);
    CHECK(ferry_measure(copy, FERRY_METRIC_OBJECTS) == 2);
    CHECK(ferry_measure(copy, FERRY_METRIC_PAYLOAD_BYTES) == payload);
    CHECK(ferry_measure(copy, FERRY_METRIC_DEVICE_BYTES) >= payload);
    CHECK(ferry_measure(copy, FERRY_METRIC_MOVED_BYTES) >= payload);
    CHECK(ferry_measure(copy, (ferry_metric)99) == 0);
    CHECK(ferry_measure(NULL, FERRY_METRIC_OBJECTS) == 0);
    ferry_free(copy);
    free_table(table);
}

TEST_MAIN(TEST_CASE(every_byte_of_the_copy_translates_both_ways),
          TEST_CASE(other_addresses_give_null),
          TEST_CASE(a_value_has_the_current_bytes_of_the_device),
          TEST_CASE(a_value_must_lie_wholly_in_the_copy), TEST_CASE(shared_bytes_are_measured_once))
