#include "base/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((format(printf, 3, 0))) static void print(const char *place, const char *severity,
                                                        const char *pattern, va_list arguments) {
    fprintf(stderr, "%s: %s: ", place, severity);
    vfprintf(stderr, pattern, arguments);
    fputc('\n', stderr);
}

void report(const char *place, const char *severity, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    print(place, severity, pattern, arguments);
    va_end(arguments);
}

void fail_at(const char *place, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    print(place, "error", pattern, arguments);
    va_end(arguments);
    exit(STATUS_FAILED);
}
