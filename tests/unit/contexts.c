/* Contexts and their limits. */
#include "fixtures.h"

static void a_context_ignores_the_environment(void) {
    CHECK(setenv("FERRY_BACKEND", "nonsense", 1) == 0);
    const ferry_options options = on_new_context((ferry_context_options){.device = -1});
    Node node = {NULL, 1};
    ferry_copy *copy = uploaded(FERRY_TYPE(Node), &node, &options);
    CHECK(GET(copy, node.key) == 1);
    ferry_free(copy);
    ferry_context_destroy(options.context);
}

static void a_copy_outlives_its_context(void) {
    const ferry_options options = on_new_context((ferry_context_options){.threads = 2});
    Node node = {NULL, 1};
    ferry_copy *copy = uploaded(FERRY_TYPE(Node), &node, &options);
    ferry_context_destroy(options.context);
    SET(copy, node.key, 2);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(node.key == 2);
    ferry_free(copy);
}

static ferry_status refusal_of_context(ferry_context_options settings) {
    ferry_context *context = wild_pointer();
    const ferry_status status = ferry_context_create(&context, &settings);
    CHECK(context == NULL);
    return status;
}

static void wrong_settings_are_refused(void) {
    ferry_context_options settings = FERRY_CONTEXT_OPTIONS_INIT;
    settings.backend = "opencl";
    CHECK(refusal_of_context(settings) == FERRY_E_ARGUMENT);
    CHECK_SAYS("opencl");
    settings.backend = "sim";
    settings.device = 100000;
    CHECK(refusal_of_context(settings) == FERRY_E_NO_DEVICE);
    settings.device = 0;
    CHECK(ferry_context_create(NULL, &settings) == FERRY_E_ARGUMENT);
    settings.struct_size = 0;
    CHECK(refusal_of_context(settings) == FERRY_E_ARGUMENT);
    ferry_context_destroy(NULL);
}

static void the_limit_on_bytes_holds_for_uploads_and_pushes(void) {
    const ferry_options options = on_new_context((ferry_context_options){.max_bytes = 4096});
    int values[2000] = {0};
    Span span = {2000, values};
    CHECK(refusal(FERRY_TYPE(Span), &span, &options) == FERRY_E_LIMIT);
    CHECK_SAYS("4096");
    span.count = 1000;
    ferry_copy *copy = uploaded(FERRY_TYPE(Span), &span, &options);
    span.count = 2000;
    CHECK(ferry_push(copy, 0) == FERRY_E_LIMIT);
    CHECK(GET(copy, span.count) == 1000);
    ferry_free(copy);
    ferry_context_destroy(options.context);
}

/* Expects that a table is past the limits on its way up, and on its way down. */
static void check_table_is_past(ferry_context_options limits) {
    const ferry_options options = on_new_context(limits);
    Table table = make_table(1000, 4);
    Table *host = NULL;
    CHECK(refusal(FERRY_TYPE(Table), &table, &options) == FERRY_E_LIMIT);
    ferry_copy *copy = UPLOADED(Table, &table);
    CHECK(FERRY_DOWNLOAD(&host, Table, FERRY_DEVICE(copy, &table), 1, &options) == FERRY_E_LIMIT);
    ferry_free(copy);
    free_table(table);
    ferry_context_destroy(options.context);
}

static void many_small_arrays_add_up_to_a_limit(void) {
    check_table_is_past((ferry_context_options){.max_bytes = 20000});
    check_table_is_past((ferry_context_options){.max_objects = 500});
}

static void shared_bytes_count_once_towards_the_limit(void) {
    const ferry_options options = on_new_context((ferry_context_options){.max_bytes = 4096});
    int values[1000] = {0};
    Pair pair = {{1000, values}, {1000, values}};
    ferry_free(uploaded(FERRY_TYPE(Pair), &pair, &options));
    ferry_context_destroy(options.context);
}

TEST_MAIN(TEST_CASE(a_context_ignores_the_environment), TEST_CASE(a_copy_outlives_its_context),
          TEST_CASE(wrong_settings_are_refused),
          TEST_CASE(the_limit_on_bytes_holds_for_uploads_and_pushes),
          TEST_CASE(many_small_arrays_add_up_to_a_limit),
          TEST_CASE(shared_bytes_count_once_towards_the_limit))
