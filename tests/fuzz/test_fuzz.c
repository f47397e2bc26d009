/* Runs the fuzzer's target on seeded inputs, with any compiler. */
#include "fuzz/target.h"
#include "support/batch.h"
#include "support/dice.h"

static void seeded_inputs(void) {
    const uint64_t end = first_seed() + scaled_trials(1500);
    for (uint64_t seed = first_seed(); seed < end; seed++) {
        dice source = {.state = seed};
        uint8_t input[1024];
        for (size_t i = 0; i < sizeof input; i++) {
            input[i] = (uint8_t)dice_bits(&source);
        }
        NAME_TRIAL("in the input with seed %llu", (unsigned long long)seed);
        CHECK(LLVMFuzzerTestOneInput(input, sizeof input) == 0);
    }
}

DEVICE_TEST_MAIN(TEST_CASE(seeded_inputs))
