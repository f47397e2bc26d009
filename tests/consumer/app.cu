/* A round trip on the GPU, or with any argument on the simulated device. */
#include "list.h"

#include <ferry/sim.h>

static __host__ __device__ void double_values(void *first) {
    for (Item *item = static_cast<Item *>(first); item != nullptr; item = item->next) {
        for (int i = 0; i < item->count; i++) {
            item->values[i] *= 2;
        }
    }
}

static __global__ void kernel(Item *first) {
    double_values(first);
}

int main(int argc, char **) {
    int head_values[] = {1, 2};
    int tail_values[] = {3};
    Item tail = {nullptr, 1, tail_values};
    Item head = {&tail, 2, head_values};

    ferry_copy *copy = nullptr;
    FERRY_MUST(FERRY_UPLOAD(&copy, Item, &head, 1, nullptr));
    if (argc > 1) {
        FERRY_MUST(ferry_sim_launch(double_values, FERRY_DEVICE(copy, &head)));
    } else {
        kernel<<<1, 1>>>(FERRY_DEVICE(copy, &head));
    }
    FERRY_MUST(ferry_pull(copy, 0));
    ferry_free(copy);
    printf("%d %d %d\n", head.values[0], head.values[1], head.next->values[0]);
    return 0;
}
