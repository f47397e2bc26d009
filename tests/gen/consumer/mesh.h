/* A user's header, with every kind of annotation and of member. */
#ifndef MESH_H
#define MESH_H

#include <ferry/annotate.h>
#include <stdio.h>

typedef struct {
    float x, y, z;
} Point;

typedef struct Mesh Mesh;

struct Cell {
    unsigned corner_count : 4;
    unsigned : 4;
    int *corners FERRY_COUNTED_BY(corner_count) FERRY_AS_INPUT;
    struct Cell *neighbours[2] FERRY_AS_REFERENCE;
    Mesh *mesh FERRY_AS_OBJECT;
};

typedef struct Notes {
    int count;
    const char *lines[] FERRY_COUNTED_BY(count) FERRY_AS_STRING;
} Notes;

typedef enum { LABEL_TEXT, LABEL_NUMBER } LabelKind;

typedef struct {
    LabelKind kind;
    union {
        const char *text FERRY_WHEN(kind == LABEL_TEXT) FERRY_AS_STRING;
        size_t number;
    };
} Label;

struct Mesh {
    int point_count;
    Point *points FERRY_COUNTED_BY(point_count);
    int cell_count;
    struct Cell *cells FERRY_COUNTED_BY(cell_count);
    float **weights FERRY_COUNTED_BY(cell_count) FERRY_COUNTED_BY(weight_counts[i]);
    int *weight_counts FERRY_COUNTED_BY(cell_count);
    struct {
        size_t size;
        void *bytes FERRY_SIZED_BY(size);
    } blob;
    Label labels[2];
    Notes *notes FERRY_AS_OBJECT;
    float *sums FERRY_COUNTED_BY(cell_count) FERRY_AS_OUTPUT;
    float *work FERRY_COUNTED_BY(2 * cell_count) FERRY_AS_SCRATCH;
    Mesh *coarser FERRY_AS_REFERENCE_OR_NULL;
    FILE *log FERRY_AS_HOST_ONLY;
    int (*print)(const char *text) FERRY_AS_HOST_ONLY;
};

#endif
