// Rows of different lengths go to the GPU and back. jagged_by_hand.cu does the same without ferry.
#include <ferry/ferry.h>

struct Jagged {
    int count;
    int *lengths;
    float **rows;
};

FERRY_DESCRIBE(Jagged, self) {
    FERRY_ARRAY(self->lengths, self->count, FERRY_IN);
    FERRY_ARRAY(self->rows, self->count);
    FERRY_FOR (i, self->count) {
        FERRY_ARRAY(self->rows[i], self->lengths[i]);
    }
}

__global__ void scale(Jagged *table) {
    for (int k = threadIdx.x; k < table->lengths[blockIdx.x]; k += blockDim.x) {
        table->rows[blockIdx.x][k] *= 2;
    }
}

static void scale_on_gpu(Jagged *table) {
    ferry_copy *copy;
    FERRY_MUST(FERRY_UPLOAD(&copy, Jagged, table, 1, NULL));
    scale<<<table->count, 128>>>(FERRY_DEVICE(copy, table));
    FERRY_MUST(ferry_pull(copy, 0));
    ferry_free(copy);
}

int main() {
    float a[] = {1}, b[] = {2, 3, 4}, c[] = {5, 6};
    float *rows[] = {a, b, c};
    int lengths[] = {1, 3, 2};
    Jagged table = {3, lengths, rows};

    scale_on_gpu(&table);

    printf("%g | %g %g %g | %g %g\n", a[0], b[0], b[1], b[2], c[0], c[1]);
    return a[0] == 2 && b[0] == 4 && b[1] == 6 && b[2] == 8 && c[0] == 10 && c[1] == 12 ? 0 : 1;
}
