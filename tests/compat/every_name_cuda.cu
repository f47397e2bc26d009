/* The names of release 0.1 that need C++ or nvcc. */
#include "support/gpu.h"

#include <ferry/cuda.h>

class Counter {
  public:
    Counter() = default;
    explicit Counter(int *target) : value(target) {}
    __device__ void step() {
        ++*value;
    }

  private:
    int *value;
    FERRY_FRIEND(Counter);
};

FERRY_DESCRIBE(Counter, self) {
    FERRY_ARRAY(self->value, 1);
}

static __device__ Counter device_counter;

static __global__ void step() {
    device_counter.step();
}

static void symbols(void) {
    int value = 1;
    Counter counter(&value);
    ferry_copy *copy = nullptr;
    CHECK_OK(FERRY_UPLOAD(&copy, Counter, &counter, 1, nullptr));
    CHECK_OK(FERRY_TO_SYMBOL(device_counter, copy, &counter));
    step<<<1, 1>>>();
    CHECK_OK(FERRY_FROM_SYMBOL(device_counter, copy, &counter));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(value == 2);
    ferry_free(copy);
}

GPU_TEST_MAIN(TEST_CASE(symbols))
