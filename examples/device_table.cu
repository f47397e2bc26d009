// A hash table that lives on the device only, in a struct that kernels get by value or by pointer.
#include <ferry/ferry.h>

struct Search {
    int blocks, threads;
    unsigned slots;
    unsigned *table;
    unsigned distinct;
};

FERRY_DESCRIBE(Search, self) {
    FERRY_ARRAY(self->table, self->slots, FERRY_SCRATCH); // zeroed, and never on the host
}

__global__ void insert_keys(Search search) {
    const unsigned key = 1 + (blockIdx.x * blockDim.x + threadIdx.x) % 1000;
    for (unsigned slot = key * 2654435761U;; slot++) {
        const unsigned found = atomicCAS(&search.table[slot % search.slots], 0, key);
        if (found == 0 || found == key) {
            return;
        }
    }
}

__global__ void count_keys(Search *search) {
    for (unsigned slot = threadIdx.x; slot < search->slots; slot += blockDim.x) {
        atomicAdd(&search->distinct, search->table[slot] != 0);
    }
}

int main() {
    Search search = {64, 256, 4096, NULL, 0};
    ferry_copy *copy;
    FERRY_MUST(FERRY_UPLOAD(&copy, Search, &search, 1, NULL));

    Search by_value;
    FERRY_MUST(FERRY_VALUE(copy, &search, &by_value));
    insert_keys<<<search.blocks, search.threads>>>(by_value);
    count_keys<<<1, search.threads>>>(FERRY_DEVICE(copy, &search));

    FERRY_MUST(ferry_pull(copy, 0));
    ferry_free(copy);
    printf("%u distinct keys\n", search.distinct);
    return search.distinct == 1000 && search.table == NULL ? 0 : 1;
}
