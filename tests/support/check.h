/* The harness of the C and CUDA tests. Each case runs in a process of its own. */
#ifndef FERRY_TESTS_CHECK_H
#define FERRY_TESTS_CHECK_H

#include <ferry/ferry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The exit status that CTest shows as skipped. */
enum { TEST_SKIPPED = 77 };

static inline void check_that(int holds, const char *text, const char *file, int line) {
    if (!holds) {
        (void)fprintf(stderr, "%s:%d: failed: %s\n  last ferry error: %s\n", file, line, text,
                      ferry_error());
        abort();
    }
}

#define CHECK(...) check_that(!!(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_OK(...) check_that((__VA_ARGS__) == FERRY_OK, #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_SAYS(text) CHECK(strstr(ferry_error(), text) != NULL)

static inline void *zeroed_or_abort(size_t count, size_t size) {
    void *block = calloc(count == 0 ? 1 : count, size);
    if (block == NULL) {
        abort();
    }
    return block;
}

#define NEW(Type, count) ((Type *)zeroed_or_abort(count, sizeof(Type)))

typedef struct test_case {
    const char *name;
    void (*run)(void);
} test_case;

#define TEST_CASE(function)                                                                        \
    { #function, function }

/* Gives the wait status of a child process that runs `function`. */
static inline int run_in_child(void (*function)(void)) {
    int status = -1;
    (void)fflush(NULL);
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        function();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

/* With a case's name as the argument, runs that case alone and in this process, for debuggers. */
static inline int run_test_cases(const test_case *cases, size_t count, int argc, char **argv) {
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        if (argc > 1 && strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
        if (argc <= 1 && run_in_child(cases[i].run) != 0) {
            printf("FAILED %s\n", cases[i].name);
            failed++;
        }
    }
    if (argc > 1) {
        (void)fprintf(stderr, "no case is named %s\n", argv[1]);
        return 1;
    }
    printf("%zu passed, %zu failed\n", count - failed, failed);
    return failed != 0;
}

#define TEST_MAIN(...)                                                                             \
    int main(int argc, char **argv) {                                                              \
        static const test_case cases[] = {__VA_ARGS__};                                            \
        return run_test_cases(cases, sizeof cases / sizeof *cases, argc, argv);                    \
    }

#endif
