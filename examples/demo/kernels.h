/* The two places where the demo's kernel can run. In both, the table's pointers are the device's,
 * and the call returns when every entry there has its distance. */
#ifndef KERNELS_H
#define KERNELS_H

#include "distance.h"

#ifdef __cplusplus
extern "C" {
#endif

void measure_on_simulator(word_table table, word_query query);

/* Only in a build with nvcc. find_gpu starts the current GPU and gives its name, or NULL. */
const char *find_gpu(void);
void measure_on_gpu(word_table table, word_query query);

#ifdef __cplusplus
}
#endif

#endif
