/* bulk in memory that the user has page-locked, and bulk as the input of a small result. */
#include "base/figures.h"
#include "base/settings.h"
#include "base/support.h"
#include "device/device.h"
#include "sections/sections.h"
#include "workloads/arrays.h"

typedef struct Problem {
    Table *inputs;
    Table *results;
} Problem;

FERRY_DESCRIBE(Problem, self) {
    FERRY_OBJECT(Table, self->inputs, FERRY_IN);
    FERRY_OBJECT(Table, self->results);
}

void measure_locked(const workload *load) {
    trial self = trial_of(load, build_bulk_with(settings.scale, device_allocate_pinned));
    record(load->name, "locked_up", time_upload(&self));
    upload(&self);
    record(load->name, "locked_pull", time_pull(&self, 0));
    free_copy(&self);
    record_link(&self, "locked_link_up", "locked_link_down");
}

void measure_inputs(const workload *load) {
    const size_t result_count = MIB / sizeof(float);
    const Problem problem = {load->build(settings.scale),
                             build_table(1, result_count, result_count, allocate)};
    trial inputs = trial_of(load, problem.inputs);
    trial results = trial_of(load, problem.results);
    FERRY_MUST(FERRY_UPLOAD(&results.copy, Problem, &problem, 1, NULL));
    inputs.device_root = FERRY_DEVICE(results.copy, problem.inputs);
    results.device_root = FERRY_DEVICE(results.copy, problem.results);
    inputs.expected = visit_on_host(&inputs, false);
    check_device(&inputs, true);

    record(load->name, "results_pull", time_pull(&results, 0));
    record(load->name, "results_moved",
           (double)ferry_measure(results.copy, FERRY_METRIC_MOVED_BYTES));
    free_copy(&results);
}
