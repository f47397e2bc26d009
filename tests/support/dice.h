/* Seeded choices for the generated tests, and how long those tests run.
 * FERRY_TEST_SEED is the first seed, and FERRY_TEST_PERCENT scales the number of trials. */
#ifndef FERRY_TESTS_DICE_H
#define FERRY_TESTS_DICE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct dice {
    uint64_t state;
    const uint8_t *script; /* a fuzzer's input, which decides the choices while it lasts */
    size_t script_size;
} dice;

/* SplitMix64. */
static inline uint64_t dice_bits(dice *source) {
    source->state += 0x9e3779b97f4a7c15U;
    uint64_t bits = source->state;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
}

/* `bound` is at least 1. */
static inline size_t dice_below(dice *source, size_t bound) {
    if (source->script_size == 0) {
        return dice_bits(source) % bound;
    }
    size_t choice = 0;
    for (size_t rest = bound - 1; rest > 0 && source->script_size > 0; rest >>= 8U) {
        choice = choice << 8U | *source->script++;
        source->script_size--;
    }
    return choice % bound;
}

static inline size_t dice_between(dice *source, size_t least, size_t most) {
    return least + dice_below(source, most - least + 1);
}

static inline bool dice_chance(dice *source, size_t percent) {
    return dice_below(source, 100) < percent;
}

#define DICE_PICK(source, array) ((array)[dice_below(source, sizeof(array) / sizeof *(array))])

static inline uint64_t number_from_environment(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text == NULL ? otherwise : strtoull(text, NULL, 10);
}

static inline uint64_t first_seed(void) {
    return number_from_environment("FERRY_TEST_SEED", 1);
}

/* At least 1. */
static inline size_t scaled_trials(size_t usual) {
    const size_t trials = usual * number_from_environment("FERRY_TEST_PERCENT", 100) / 100;
    return trials == 0 ? 1 : trials;
}

#endif
