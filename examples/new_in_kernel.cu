// A kernel makes an object with `new`, and the object allocates its own arrays. A pull fetches it.
#include <ferry/ferry.h>
#include <stdlib.h>

struct Solver {
    int count;
    double *roots;

    __device__ explicit Solver(int size) : count(size), roots(new double[size]) {}
    __device__ ~Solver() {
        delete[] roots;
    }
};

FERRY_DESCRIBE(Solver, self) {
    FERRY_ARRAY(self->roots, self->count);
}

struct Handle {
    Solver *solver; // a place on the device for the kernel to leave its pointer
};

FERRY_DESCRIBE(Handle, self) {
    FERRY_OBJECT(Solver, self->solver);
}

__global__ void create(Handle *handle, int count) {
    handle->solver = new Solver(count);
}

__global__ void solve(Handle *handle) {
    handle->solver->roots[threadIdx.x] = sqrt((double)threadIdx.x);
}

__global__ void destroy(Handle *handle) {
    delete handle->solver;
}

int main() {
    Handle handle = {NULL};
    ferry_copy *copy;
    FERRY_MUST(FERRY_UPLOAD(&copy, Handle, &handle, 1, NULL));
    create<<<1, 1>>>(FERRY_DEVICE(copy, &handle), 100);
    solve<<<1, 100>>>(FERRY_DEVICE(copy, &handle));
    FERRY_MUST(ferry_pull(copy, 0));
    destroy<<<1, 1>>>(FERRY_DEVICE(copy, &handle)); // the device's object is still the kernels'
    ferry_free(copy);

    Solver *solver = handle.solver; // the host's comes from malloc
    printf("%d roots; that of 81 is %g\n", solver->count, solver->roots[81]);
    const bool right = solver->count == 100 && solver->roots[81] == 9;
    free(solver->roots);
    free(solver);
    return right ? 0 : 1;
}
