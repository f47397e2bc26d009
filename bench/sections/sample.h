/* The peers make a call for each object, which would take minutes on most workloads. So they get
 * the same workload at a smaller scale, and their time is multiplied by the ratio of the objects.
 * Finding the objects and pointers is not timed, which favours them. */
#ifndef BENCH_SAMPLE_H
#define BENCH_SAMPLE_H

#include "sections/trial.h"

typedef struct sample {
    trial base;
    inventory found; /* blocks and links, each in address order */
    double factor;   /* from the sample's time to the whole workload's */
} sample;

/* A process has one workload, and so one sample. */
const sample *sample_of(const trial *whole);

/* The index of the block that holds this byte. */
size_t block_holding(const sample *self, const char *address);

#endif
