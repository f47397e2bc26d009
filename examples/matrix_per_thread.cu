// Dynamic time warping: each thread compares one input with its own reference, on its own matrix.
#include <ferry/cuda.h>
#include <math.h>

enum { THREADS = 3 };

struct Warps {
    int rows, columns[THREADS];
    const float *input, *references[THREADS];
    float *matrices[THREADS];
    size_t pitches[THREADS];
    float distances[THREADS];
};

FERRY_DESCRIBE(Warps, self) {
    FERRY_ARRAY(self->input, self->rows, FERRY_IN);
    FERRY_FOR (t, THREADS) {
        FERRY_ARRAY(self->references[t], self->columns[t], FERRY_IN);
        FERRY_PITCHED(self->matrices[t], self->rows, self->columns[t], self->pitches[t],
                      FERRY_SCRATCH);
    }
}

__device__ float **matrices;

__global__ void warp(Warps *warps) {
    const int t = threadIdx.x;
    auto row = [&](int r) { return (float *)((char *)matrices[t] + r * warps->pitches[t]); };
    auto cost = [&](int r, int c) { return r < 0 || c < 0 ? INFINITY : row(r)[c]; };
    for (int r = 0; r < warps->rows; r++) {
        for (int c = 0; c < warps->columns[t]; c++) {
            const float best = fminf(cost(r - 1, c - 1), fminf(cost(r - 1, c), cost(r, c - 1)));
            row(r)[c] = (r + c == 0 ? 0 : best) + fabsf(warps->input[r] - warps->references[t][c]);
        }
    }
    warps->distances[t] = cost(warps->rows - 1, warps->columns[t] - 1);
}

int main() {
    const float input[] = {1, 2, 3, 4};
    const float slower[] = {1, 1, 2, 3, 3, 5}, shorter[] = {1, 4}, flat[] = {0, 0, 0};
    Warps warps = {4, {6, 2, 3}, input, {slower, shorter, flat}, {}, {}, {}};
    ferry_copy *copy;
    FERRY_MUST(FERRY_UPLOAD(&copy, Warps, &warps, 1, NULL));

    FERRY_MUST(FERRY_TO_SYMBOL(matrices, copy, warps.matrices));
    warp<<<1, THREADS>>>(FERRY_DEVICE(copy, &warps));

    FERRY_MUST(ferry_pull(copy, 0));
    ferry_free(copy);
    const float *distances = warps.distances;
    printf("distances: %g %g %g\n", distances[0], distances[1], distances[2]);
    return distances[0] == 1 && distances[1] == 2 && distances[2] == 10 ? 0 : 1;
}
