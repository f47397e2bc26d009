/* A fork while other threads are inside the library. */
#include "fixtures.h"
#include "process.h"

#include <pthread.h>
#include <stdatomic.h>

enum { FORKS = 300, SECONDS_FOR_A_CHILD = 20 };

static atomic_bool is_over;

static void upload_a_list(void) {
    ferry_free(UPLOADED(List, &(List){NULL}));
}

static void *upload_until_over(void *unused) {
    while (!is_over) {
        upload_a_list();
    }
    return unused;
}

static void upload_in_child(void) {
    (void)alarm(SECONDS_FOR_A_CHILD);
    upload_a_list();
    _exit(0);
}

static void a_child_inherits_no_held_lock(void) {
    pthread_t thread;
    upload_a_list();
    CHECK(pthread_create(&thread, NULL, upload_until_over, NULL) == 0);
    for (int i = 0; i < FORKS; i++) {
        CHECK(run_in_child(upload_in_child) == 0);
    }
    is_over = true;
    CHECK(pthread_join(thread, NULL) == 0);
}

int main(void) {
    /* The sanitizers' own allocators are not all safe across a fork. */
    if (SANITIZED) {
        return TEST_SKIPPED;
    }
    a_child_inherits_no_held_lock();
    return 0;
}
