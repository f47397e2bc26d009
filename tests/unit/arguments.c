/* Wrong calls, and the names of the statuses. */
#include "fixtures.h"

static void a_null_copy_is_refused_or_ignored(void) {
    int value = 0;
    CHECK(ferry_pull(NULL, 0) == FERRY_E_ARGUMENT);
    CHECK(ferry_push(NULL, 0) == FERRY_E_ARGUMENT);
    CHECK(ferry_pull_range(NULL, &value, 1) == FERRY_E_ARGUMENT);
    CHECK(ferry_push_range(NULL, &value, 1) == FERRY_E_ARGUMENT);
    CHECK(FERRY_VALUE(NULL, &value, &value) == FERRY_E_ARGUMENT);
    CHECK(ferry_set_stream(NULL, NULL) == FERRY_E_ARGUMENT);
    CHECK(ferry_verify(NULL) == FERRY_E_ARGUMENT);
    CHECK(ferry_write_report(NULL, stdout) == FERRY_E_ARGUMENT);
    CHECK(ferry_write_dot(NULL, stdout) == FERRY_E_ARGUMENT);
    ferry_free(NULL);
    ferry_free_async(NULL);
}

static void null_destinations_and_types_are_refused(void) {
    Node node = {NULL, 1};
    void *host = NULL;
    ferry_copy *copy = UPLOADED(Node, &node);
    const Node *device = FERRY_DEVICE(copy, &node);
    CHECK(FERRY_UPLOAD(NULL, Node, &node, 1, NULL) == FERRY_E_ARGUMENT);
    CHECK(refusal(NULL, &node, NULL) == FERRY_E_ARGUMENT);
    CHECK(ferry_download(NULL, FERRY_TYPE(Node), device, 1, NULL) == FERRY_E_ARGUMENT);
    CHECK(ferry_download(&host, NULL, device, 1, NULL) == FERRY_E_ARGUMENT);
    CHECK(ferry_destroy(NULL, &node, 1, NULL) == FERRY_E_ARGUMENT);
    CHECK(ferry_value(copy, &node, sizeof node, NULL) == FERRY_E_ARGUMENT);
    CHECK(ferry_write_report(copy, NULL) == FERRY_E_ARGUMENT);
    CHECK(ferry_write_dot(copy, NULL) == FERRY_E_ARGUMENT);
    ferry_free(copy);
}

static void a_root_must_be_readable(void) {
    Node node = {NULL, 1};
    ferry_copy *copy = NULL;
    CHECK(REFUSAL(Node, NULL) == FERRY_E_ARGUMENT);
    CHECK(REFUSAL(Node, wild_pointer()) == FERRY_E_POINTER);
    CHECK(FERRY_UPLOAD(&copy, Node, &node, -1, NULL) == FERRY_E_LENGTH);
}

static void no_roots_make_an_empty_copy(void) {
    Node node = {wild_pointer(), 1};
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Node, &node, 0, NULL));
    CHECK_OK(ferry_push(copy, 0));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(ferry_measure(copy, FERRY_METRIC_PAYLOAD_BYTES) == 0);
    ferry_free(copy);
}

static void unknown_and_misplaced_flags_are_refused(void) {
    Node node = {NULL, 1};
    ferry_options options = FERRY_OPTIONS_INIT;
    ferry_copy *copy = UPLOADED(Node, &node);
    CHECK(ferry_pull(copy, 0x80) == FERRY_E_ARGUMENT && ferry_push(copy, 0x80) == FERRY_E_ARGUMENT);
    CHECK(ferry_pull(copy, FERRY_NEW_ONLY) == FERRY_E_ARGUMENT);
    CHECK(ferry_push(copy, FERRY_IN) == FERRY_E_ARGUMENT);
    options.flags = FERRY_OUT;
    CHECK(refusal(FERRY_TYPE(Node), &node, &options) == FERRY_E_ARGUMENT);
    ferry_free(copy);
}

static void options_that_were_not_initialised_are_refused(void) {
    const ferry_options options = {0};
    CHECK(refusal(FERRY_TYPE(Node), &(Node){0}, &options) == FERRY_E_ARGUMENT);
    CHECK_SAYS("FERRY_OPTIONS_INIT");
}

#define CHECK_NAME(status) CHECK(strcmp(ferry_status_name(status), #status) == 0)

static void every_status_has_its_name(void) {
    CHECK_NAME(FERRY_OK);
    CHECK_NAME(FERRY_E_ARGUMENT);
    CHECK_NAME(FERRY_E_POINTER);
    CHECK_NAME(FERRY_E_LENGTH);
    CHECK_NAME(FERRY_E_DESCRIPTION);
    CHECK_NAME(FERRY_E_LIMIT);
    CHECK_NAME(FERRY_E_HOST_MEMORY);
    CHECK_NAME(FERRY_E_DEVICE_MEMORY);
    CHECK_NAME(FERRY_E_NO_DEVICE);
    CHECK_NAME(FERRY_E_DEVICE);
    CHECK_NAME(FERRY_E_UNSUPPORTED);
    CHECK(ferry_status_name((ferry_status)99) != NULL);
}

TEST_MAIN(TEST_CASE(a_null_copy_is_refused_or_ignored),
          TEST_CASE(null_destinations_and_types_are_refused), TEST_CASE(a_root_must_be_readable),
          TEST_CASE(no_roots_make_an_empty_copy),
          TEST_CASE(unknown_and_misplaced_flags_are_refused),
          TEST_CASE(options_that_were_not_initialised_are_refused),
          TEST_CASE(every_status_has_its_name))
