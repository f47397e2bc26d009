#include "base/figures.h"

#include "base/support.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Children run one at a time, so it needs no lock. */
static struct {
    size_t count;
    figure figures[1024];
} * store;

void figures_open(void) {
    store = mmap(NULL, sizeof *store, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (store == MAP_FAILED) {
        fail("no memory for the figures");
    }
}

static figure *add_figure(const char *subject, const char *name, double value) {
    if (store->count == COUNT_OF(store->figures)) {
        fail("more than %zu figures", store->count);
    }
    figure *added = &store->figures[store->count++];
    snprintf(added->subject, sizeof added->subject, "%s", subject);
    snprintf(added->name, sizeof added->name, "%s", name);
    added->value = value;
    return added;
}

void record(const char *subject, const char *name, double value) {
    add_figure(subject, name, value);
    fprintf(stderr, "%-22s %-22s %.6g\n", subject, name, value);
}

void remark(const char *subject, const char *name, const char *format, ...) {
    figure *added = add_figure(subject, name, NAN);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added->text, sizeof added->text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%-22s %-22s %s\n", subject, name, added->text);
}

double figure_value(const char *subject, const char *name) {
    for (size_t i = 0; i < store->count; i++) {
        const figure *known = &store->figures[i];
        if (strcmp(known->subject, subject) == 0 && strcmp(known->name, name) == 0) {
            return known->value;
        }
    }
    return NAN;
}

const figure *figure_at(size_t index) {
    return index < store->count ? &store->figures[index] : NULL;
}
