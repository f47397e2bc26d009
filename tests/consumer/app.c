/* A round trip on the simulated device. */
#include "list.h"

#include <ferry/sim.h>

static void double_values(void *first) {
    for (Item *item = first; ferry_sim_owns(item); item = item->next) {
        for (int i = 0; i < item->count && ferry_sim_owns(item->values); i++) {
            item->values[i] *= 2;
        }
    }
}

int main(void) {
    int head_values[] = {1, 2};
    int tail_values[] = {3};
    Item tail = {NULL, 1, tail_values};
    Item head = {&tail, 2, head_values};

    ferry_copy *copy = NULL;
    FERRY_MUST(FERRY_UPLOAD(&copy, Item, &head, 1, NULL));
    FERRY_MUST(ferry_sim_launch(double_values, FERRY_DEVICE(copy, &head)));
    FERRY_MUST(ferry_pull(copy, 0));
    ferry_free(copy);
    printf("%d %d %d\n", head.values[0], head.values[1], head.next->values[0]);
    return 0;
}
