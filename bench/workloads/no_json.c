/* What json is in a build without cJSON. */
#include "workloads/workload.h"

static const char *json_missing(void) {
    return "built without cJSON; install libcjson-dev";
}

const workload json_workload = {
    .name = "json",
    .shape = "a cJSON document, which this build lacks",
    .missing = json_missing,
};
