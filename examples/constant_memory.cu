// Structs reach kernels through __constant__ and __device__ variables, with no size typed by hand.
#include <ferry/cuda.h>

struct Vec3 {
    float x, y, z;
};

struct Scene {
    Vec3 shifts[2];
    int count;
    Vec3 *points;
    Vec3 farthest;
};

FERRY_DESCRIBE(Scene, self) {
    FERRY_ARRAY(self->points, self->count);
}

__constant__ Vec3 shifts[2];
__constant__ Vec3 *points;
__device__ Vec3 farthest;

__global__ void shift_points() {
    const Vec3 shift = shifts[threadIdx.x % 2];
    Vec3 &point = points[threadIdx.x];
    point = {point.x + shift.x, point.y + shift.y, point.z + shift.z};
    if (threadIdx.x == blockDim.x - 1) {
        farthest = point;
    }
}

int main() {
    Vec3 line[] = {{1, 1, 1}, {2, 2, 2}, {3, 3, 3}};
    Scene scene = {{{10, 0, 0}, {0, 20, 0}}, 3, line, {}};
    ferry_copy *copy;
    FERRY_MUST(FERRY_UPLOAD(&copy, Scene, &scene, 1, NULL));

    FERRY_MUST(FERRY_TO_SYMBOL(shifts, copy, scene.shifts)); // an array gets the elements
    FERRY_MUST(FERRY_TO_SYMBOL(points, copy, scene.points)); // a pointer gets the device address
    shift_points<<<1, scene.count>>>();
    FERRY_MUST(FERRY_FROM_SYMBOL(farthest, copy, &scene.farthest));

    FERRY_MUST(ferry_pull(copy, 0));
    ferry_free(copy);
    printf("farthest point: %g %g %g\n", scene.farthest.x, scene.farthest.y, scene.farthest.z);
    return line[0].x == 11 && line[1].y == 22 && scene.farthest.x == 13 ? 0 : 1;
}
