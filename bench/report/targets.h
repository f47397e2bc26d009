/* What ferry aims for on an H100 with 16 host cores, beside what this run measured. */
#ifndef BENCH_TARGETS_H
#define BENCH_TARGETS_H

#include <stdio.h>

/* Targets whose figures were not measured are only counted. */
void write_targets(FILE *tsv);

#endif
