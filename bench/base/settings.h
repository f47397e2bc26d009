/* The command line. */
#ifndef BENCH_SETTINGS_H
#define BENCH_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct bench_settings {
    const char *workloads; /* names between commas; NULL: all */
    const char *sections;  /* the same */
    const char *words_path;
    const char *json_path;
    const char *tsv_path;
    size_t repeats;
    double scale;
    bool check_every_run;
    bool help;
} bench_settings;

/* Written once, by settings_parse. */
extern bench_settings settings;

void settings_parse(int argc, char **argv);
void settings_print_usage(void);

/* Whether a list of the settings selects this name. */
bool is_selected(const char *list, const char *name);

/* Fails if the list holds a name that is not known. */
void check_selection(const char *list, const char *kind, bool (*is_known)(const char *name));

#endif
