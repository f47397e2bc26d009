#include "kernels.h"

#include <ferry/sim.h>

typedef struct kernel_arguments {
    word_table table;
    word_query query;
} kernel_arguments;

static void measure_all(void *argument) {
    const kernel_arguments *arguments = argument;
    for (size_t i = 0; i < arguments->table.bucket_count; i++) {
        measure_chain(arguments->table.buckets[i], &arguments->query);
    }
}

void measure_on_simulator(word_table table, word_query query) {
    kernel_arguments arguments = {table, query};
    FERRY_MUST(ferry_sim_launch(measure_all, &arguments));
}
