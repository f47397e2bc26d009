#ifndef FERRY_TESTS_TARGET_H
#define FERRY_TESTS_TARGET_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's entry point. It aborts if ferry breaks a promise. */
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

#endif
