// A table of function pointers. The host's stay as they are, and the device gets its own.
#include <ferry/ferry.h>

typedef float (*Function)(float);
enum Kind { TWICE, SQUARE, KINDS };

__host__ __device__ float twice(float x) {
    return 2 * x;
}

__host__ __device__ float square(float x) {
    return x * x;
}

// Only the device knows the addresses of its functions, so main reads them from this variable.
__device__ Function functions[KINDS] = {twice, square};
static Function on_device[KINDS];

struct Call {
    Kind kind;
    Function function;
    float value;
};

FERRY_DESCRIBE(Call, self) {
    FERRY_DEVICE_AS(self->function, on_device[self->kind]);
}

__global__ void run(Call *calls) {
    Call &call = calls[threadIdx.x];
    call.value = call.function(call.value);
}

int main() {
    if (cudaMemcpyFromSymbol(on_device, functions, sizeof on_device) != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(cudaGetLastError()));
        return 1;
    }
    Call calls[] = {{TWICE, twice, 5}, {SQUARE, square, 5}};

    ferry_copy *copy;
    FERRY_MUST(FERRY_UPLOAD(&copy, Call, calls, 2, NULL));
    run<<<1, 2>>>(FERRY_DEVICE(copy, calls));
    FERRY_MUST(ferry_pull(copy, 0));
    ferry_free(copy);

    printf("%g %g\n", calls[0].value, calls[1].value);
    return calls[0].value == calls[0].function(5) && calls[1].value == calls[1].function(5) ? 0 : 1;
}
