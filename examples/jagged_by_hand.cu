// jagged.cu without ferry: an allocation and two copies for each row, and no error is checked yet.
#include <stdio.h>
#include <stdlib.h>

struct Jagged {
    int count;
    int *lengths;
    float **rows;
};

__global__ void scale(Jagged *table) {
    for (int k = threadIdx.x; k < table->lengths[blockIdx.x]; k += blockDim.x) {
        table->rows[blockIdx.x][k] *= 2;
    }
}

static void scale_on_gpu(Jagged *table) {
    float **rows = (float **)malloc(table->count * sizeof(float *));
    for (int i = 0; i < table->count; i++) {
        cudaMalloc(&rows[i], table->lengths[i] * sizeof(float));
        cudaMemcpy(rows[i], table->rows[i], table->lengths[i] * sizeof(float), cudaMemcpyDefault);
    }
    Jagged image = *table, *device;
    cudaMalloc(&image.lengths, table->count * sizeof(int));
    cudaMemcpy(image.lengths, table->lengths, table->count * sizeof(int), cudaMemcpyDefault);
    cudaMalloc(&image.rows, table->count * sizeof(float *));
    cudaMemcpy(image.rows, rows, table->count * sizeof(float *), cudaMemcpyDefault);
    cudaMalloc(&device, sizeof(Jagged));
    cudaMemcpy(device, &image, sizeof(Jagged), cudaMemcpyDefault);
    scale<<<table->count, 128>>>(device);
    for (int i = 0; i < table->count; i++) {
        cudaMemcpy(table->rows[i], rows[i], table->lengths[i] * sizeof(float), cudaMemcpyDefault);
        cudaFree(rows[i]);
    }
    cudaFree(image.lengths);
    cudaFree(image.rows);
    cudaFree(device);
    free(rows);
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
