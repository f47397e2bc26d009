/* What the tests that need nvcc and a GPU add to the harness. */
#ifndef FERRY_TESTS_GPU_H
#define FERRY_TESTS_GPU_H

#include "support/check.h"

#include <cuda_runtime.h>

#define CHECK_CUDA(...) check_that((__VA_ARGS__) == cudaSuccess, #__VA_ARGS__, __FILE__, __LINE__)

static inline void exit_unless_gpu(void) {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
        exit(TEST_SKIPPED);
    }
}

/* The parent stays clear of CUDA, which its children could not use otherwise. */
#define GPU_TEST_MAIN(...)                                                                         \
    int main(int argc, char **argv) {                                                              \
        static const test_case cases[] = {__VA_ARGS__};                                            \
        const int probe = run_in_child(exit_unless_gpu);                                           \
        if (WIFEXITED(probe) && WEXITSTATUS(probe) == TEST_SKIPPED) {                              \
            puts("skipped: no GPU");                                                               \
            return TEST_SKIPPED;                                                                   \
        }                                                                                          \
        return run_test_cases(cases, sizeof cases / sizeof *cases, argc, argv);                    \
    }

#endif
