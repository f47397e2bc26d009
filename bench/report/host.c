#include "base/figures.h"
#include "base/settings.h"
#include "base/support.h"
#include "report/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __OPTIMIZE__
#define OPTIMISATION "optimised"
#else
#define OPTIMISATION "NOT OPTIMISED"
#endif

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "GCC " __VERSION__
#endif

static void describe_cpu(void) {
    static const char label[] = "model name\t: ";
    FILE *file = fopen("/proc/cpuinfo", "r");
    char line[256];
    const char *model = NULL;
    while (file && !model && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            line[strcspn(line, "\n")] = '\0';
            model = line + strlen(label);
        }
    }
    remark(MACHINE, "CPU", "%s", model ? model : "unknown");
    if (file) {
        (void)fclose(file);
    }
}

void describe_host(void) {
    const char *threads = getenv("FERRY_THREADS");
    describe_cpu();
    remark(MACHINE, "cores", "%d", cpu_count());
    remark(MACHINE, "compiler", "%s, %s", COMPILER, OPTIMISATION);
    remark(MACHINE, "settings", "scale %g, %zu repeats, FERRY_THREADS %s", settings.scale,
           settings.repeats, threads ? threads : "not set");
}
