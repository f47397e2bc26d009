/* A number in the report: a figure of some subject, or the ratio of two, in a handy unit. */
#ifndef BENCH_QUANTITY_H
#define BENCH_QUANTITY_H

#include "base/figures.h"

typedef struct quantity {
    const char *figure;
    const char *over; /* NULL: nothing */
    double factor;
    const char *unit;
} quantity;

/* clang-format off */
#define PLAIN(figure) {figure, NULL, 1, ""}
#define MILLISECONDS(figure) {figure, NULL, 1e3, " ms"}
#define MEBIBYTES(figure) {figure, NULL, 1.0 / 1048576, " MiB"}
#define RATIO(figure, over) {figure, over, 1, "x"}
#define PERCENT(figure, over) {figure, over, 100, "%"}
/* clang-format on */

/* NAN if a figure is missing. */
static inline double quantity_value(quantity of, const char *subject) {
    const double divisor = of.over ? figure_value(subject, of.over) : 1;
    return of.factor * figure_value(subject, of.figure) / divisor;
}

#endif
