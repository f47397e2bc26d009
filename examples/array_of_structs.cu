// Arrays of structs that hold pointers: the inputs share their values, and ferry allocates outputs.
#include <ferry/ferry.h>
#include <stdlib.h>

struct Pair {
    int *x, *y;
};

FERRY_DESCRIBE(Pair, self) {
    FERRY_ARRAY(self->x, 1);
    FERRY_ARRAY(self->y, 1);
}

typedef Pair Result; // a second name gives a struct a second description

FERRY_DESCRIBE(Result, self) {
    FERRY_ARRAY(self->x, 1, FERRY_OUT);
    FERRY_ARRAY(self->y, 1, FERRY_OUT);
}

struct Addition {
    int count;
    Pair *a, *b, *sums;
    int shared;
};

FERRY_DESCRIBE(Addition, self) {
    FERRY_OBJECTS(Pair, self->a, self->count, FERRY_IN);
    FERRY_OBJECTS(Pair, self->b, self->count, FERRY_IN);
    FERRY_OBJECTS(Result, self->sums, self->count);
}

__global__ void add(Addition *job) {
    const Pair a = job->a[threadIdx.x], b = job->b[threadIdx.x], sum = job->sums[threadIdx.x];
    *sum.x = *a.x + *b.x;
    *sum.y = *a.y + *b.y;
    atomicAdd(&job->shared, a.x == b.y); // equal on the host, so equal here
}

int main() {
    int one = 1, ten = 10, hundred = 100;
    Pair a[] = {{&one, &ten}, {&ten, &ten}};
    Pair b[] = {{&hundred, &one}, {&hundred, &ten}};
    Pair sums[2] = {};
    Addition job = {2, a, b, sums, 0};

    ferry_copy *copy;
    FERRY_MUST(FERRY_UPLOAD(&copy, Addition, &job, 1, NULL));
    add<<<1, job.count>>>(FERRY_DEVICE(copy, &job));
    FERRY_MUST(ferry_pull(copy, 0));
    ferry_free(copy);

    printf("(%d, %d) (%d, %d)\n", *sums[0].x, *sums[0].y, *sums[1].x, *sums[1].y);
    const bool right =
        *sums[0].x == 101 && *sums[0].y == 11 && *sums[1].x == 110 && *sums[1].y == 20;
    for (Pair sum : sums) {
        free(sum.x);
        free(sum.y);
    }
    return right && job.shared == 2 ? 0 : 1;
}
