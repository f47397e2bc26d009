/* The figures of a run. They lie in shared memory, so the parent sees what its children record.
 * A subject is a row of the tables: a workload, or a kind of memory. Times are in seconds, and
 * sizes in bytes. */
#ifndef BENCH_FIGURES_H
#define BENCH_FIGURES_H

#include <stddef.h>

typedef struct figure {
    char subject[32];
    char name[32];
    double value;
    char text[160]; /* a remark has this instead of a value */
} figure;

/* Call it before the first fork. */
void figures_open(void);

/* Both also print a line, so that a run that is cut short has still said what it found. */
void record(const char *subject, const char *name, double value);
__attribute__((format(printf, 3, 4))) void remark(const char *subject, const char *name,
                                                  const char *format, ...);

/* NAN if it was not recorded. */
double figure_value(const char *subject, const char *name);

/* In the order of recording; NULL past the last. */
const figure *figure_at(size_t index);

/* The subject of the remarks that describe the machine and the settings. */
#define MACHINE "machine"

#endif
