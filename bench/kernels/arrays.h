/* The workloads that consist of arrays, and their traversals. All values are small whole numbers,
 * so the host and the GPU compute the same bits. */
#ifndef BENCH_KERNELS_ARRAYS_H
#define BENCH_KERNELS_ARRAYS_H

#include "kernels/job.h"

typedef struct Table {
    size_t count;
    uint32_t *lengths;
    float **rows;
} Table;

typedef struct Tiny {
    size_t count;
    float *x;
    float *y;
    double *masses;
} Tiny;

typedef struct Track {
    uint32_t point_count;
    uint32_t hit_count;
    float *x;
    float *y;
    float *z;
    float *charges;
    float *times;
} Track;

typedef struct Tracks {
    size_t count;
    Track *tracks;
} Tracks;

KERNEL_CODE uint64_t visit_floats(float *values, size_t count, lane self, bool change) {
    uint64_t digest = 0;
    for (size_t i = self.index; i < count; i += self.count) {
        if (change) {
            values[i] += 1;
        }
        digest += (uint64_t)(int32_t)values[i] * (2 * i + 1);
    }
    return digest;
}

/* A warp shares a row, or all lanes do where rows are few. */
KERNEL_CODE uint64_t visit_table(const Table *table, lane self, bool change) {
    const size_t team_size = table->count < 1024 || self.count < 32 ? self.count : 32;
    const lane in_team = {self.index % team_size, team_size};
    uint64_t digest = 0;
    for (size_t i = self.index / team_size; i < table->count; i += self.count / team_size) {
        digest += weight_of(i) * visit_floats(table->rows[i], table->lengths[i], in_team, change);
    }
    return digest;
}

KERNEL_CODE uint64_t visit_tiny(const Tiny *tiny, lane self, bool change) {
    uint64_t digest = weight_of(0) * visit_floats(tiny->x, tiny->count, self, change) +
                      weight_of(1) * visit_floats(tiny->y, tiny->count, self, change);
    for (size_t i = self.index; i < tiny->count; i += self.count) {
        if (change) {
            tiny->masses[i] += 1;
        }
        digest += weight_of(2 + i) * (uint64_t)tiny->masses[i];
    }
    return digest;
}

KERNEL_CODE uint64_t visit_tracks(const Tracks *all, lane self, bool change) {
    const lane alone = {0, 1};
    uint64_t digest = 0;
    for (size_t i = self.index; i < all->count; i += self.count) {
        const Track track = all->tracks[i];
        digest += weight_of(5 * i) * visit_floats(track.x, track.point_count, alone, change);
        digest += weight_of(5 * i + 1) * visit_floats(track.y, track.point_count, alone, change);
        digest += weight_of(5 * i + 2) * visit_floats(track.z, track.point_count, alone, change);
        digest +=
            weight_of(5 * i + 3) * visit_floats(track.charges, track.hit_count, alone, change);
        digest += weight_of(5 * i + 4) * visit_floats(track.times, track.hit_count, alone, change);
    }
    return digest;
}

#endif
