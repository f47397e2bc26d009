#include "table.h"

#include <ferry/sim.h>

typedef struct Launch {
    const Table *table;
    Share *share;
    int count;
} Launch;

/* Each process has a simulated device of its own. */
void choose_device(int rank) {
    (void)rank;
}

static void sum_rows(void *argument) {
    const Launch *launch = argument;
    for (int i = 0; i < launch->count; i++) {
        sum_row(launch->table, launch->share, i);
    }
}

void launch_sums(const Table *table, Share *share, int count) {
    FERRY_MUST(ferry_sim_launch(sum_rows, &(Launch){table, share, count}));
}
