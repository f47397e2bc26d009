/* Several threads of the user's at once. */
#include "fixtures.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { THREADS = 4 };

static void on_several_threads(void *(*function)(void *), void *argument) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        CHECK(pthread_create(&threads[i], NULL, function, argument) == 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
}

static void check_rows(void *argument) {
    const Table *table = argument;
    for (int i = 0; i < table->count; i++) {
        CHECK(ferry_sim_owns(table->rows[i].values) && table->rows[i].values[1] == i + 1);
    }
}

static void *upload_and_check(void *argument) {
    Table *table = argument;
    ferry_copy *copy = UPLOADED(Table, table);
    CHECK_OK(ferry_push(copy, 0));
    CHECK_OK(ferry_sim_launch(check_rows, FERRY_DEVICE(copy, table)));
    ferry_free(copy);
    return NULL;
}

static void several_threads_upload_one_structure(void) {
    Table table = make_table(30000, 2);
    on_several_threads(upload_and_check, &table);
    free_table(table);
}

static void *round_trips_of_its_own(void *unused) {
    Table table = make_table(100, 2);
    ferry_copy *copy = UPLOADED(Table, &table);
    for (int round = 0; round < 20; round++) {
        SET(copy, table.rows[round].values[0], -round);
        CHECK_OK(ferry_pull(copy, 0));
        CHECK(table.rows[round].values[0] == -round);
        CHECK_OK(ferry_push(copy, 0));
    }
    ferry_free(copy);
    free_table(table);
    return unused;
}

static void different_copies_are_used_at_once(void) {
    on_several_threads(round_trips_of_its_own, NULL);
}

typedef struct shared_copy {
    Table table;
    ferry_copy *copy;
} shared_copy;

static void *translate_rows(void *argument) {
    const shared_copy *shared = argument;
    for (int i = 0; i < shared->table.count; i++) {
        const int *host = shared->table.rows[i].values;
        CHECK(FERRY_HOST(shared->copy, FERRY_DEVICE(shared->copy, host)) == host);
    }
    return NULL;
}

static void several_threads_translate_addresses_of_one_copy(void) {
    shared_copy shared = {make_table(1000, 2), NULL};
    shared.copy = UPLOADED(Table, &shared.table);
    on_several_threads(translate_rows, &shared);
    ferry_free(shared.copy);
    free_table(shared.table);
}

static void *fail_differently(void *unused) {
    CHECK(ferry_error()[0] == '\0');
    CHECK(REFUSAL(List, &(List){wild_pointer()}) == FERRY_E_POINTER);
    return unused;
}

static void each_thread_has_its_own_message(void) {
    CHECK(REFUSAL(Label, &(Label){wild_pointer()}) == FERRY_E_POINTER);
    on_several_threads(fail_differently, NULL);
    CHECK_SAYS("Label.text");
}

typedef struct busy_copy {
    shared_copy shared;
    atomic_bool is_over;
} busy_copy;

static void *translate_until_over(void *argument) {
    busy_copy *busy = argument;
    const Span *rows = busy->shared.table.rows;
    const Span *device = FERRY_DEVICE(busy->shared.copy, rows);
    for (unsigned round = 1; !busy->is_over; round++) {
        CHECK(FERRY_DEVICE(busy->shared.copy, rows) == device);
        CHECK(FERRY_HOST(busy->shared.copy, device) == rows);
        if (round % 4096 == 0) {
            (void)sched_yield(); /* valgrind runs one thread at a time */
        }
    }
    return NULL;
}

static void addresses_are_translated_during_pulls_and_pushes(void) {
    Table table = make_table(300, 2);
    busy_copy busy = {{table, UPLOADED(Table, &table)}, false};
    pthread_t reader;
    CHECK(pthread_create(&reader, NULL, translate_until_over, &busy) == 0);
    for (int round = 0; round < 100; round++) {
        SET(busy.shared.copy, table.rows[round].count, 1);
        CHECK_OK(ferry_pull(busy.shared.copy, 0));
        CHECK_OK(ferry_push(busy.shared.copy, 0));
    }
    busy.is_over = true;
    CHECK(pthread_join(reader, NULL) == 0);
    ferry_free(busy.shared.copy);
    free_table(table);
}

TEST_MAIN(TEST_CASE(several_threads_upload_one_structure),
          TEST_CASE(different_copies_are_used_at_once),
          TEST_CASE(several_threads_translate_addresses_of_one_copy),
          TEST_CASE(each_thread_has_its_own_message),
          TEST_CASE(addresses_are_translated_during_pulls_and_pushes))
