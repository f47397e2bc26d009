/* Messages, in the format of compilers, and exit statuses. */
#ifndef FERRY_GEN_REPORT_H
#define FERRY_GEN_REPORT_H

enum { STATUS_OMISSIONS = 1, STATUS_FAILED = 2 };

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* `place` is "file:line:column", and `severity` is "warning" or "error". */
PRINTF_LIKE(3) void report(const char *place, const char *severity, const char *pattern, ...);

PRINTF_LIKE(2) _Noreturn void fail_at(const char *place, const char *pattern, ...);

#define fail(...) fail_at("ferry-gen", __VA_ARGS__)

#endif
