/* Finds the words of a text that are closest to a query. The hash table goes to the device in one
 * call, a kernel fills in each word's distance, and one call brings the distances back. */
#include "kernels.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WORDS_SHOWN = 10 };

typedef void measure_function(word_table table, word_query query);

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void print_transfer(const char *label, const ferry_copy *copy, double time) {
    printf("%-9s %.3f MB in %.2f ms\n", label,
           (double)ferry_measure(copy, FERRY_METRIC_MOVED_BYTES) / 1e6, time);
}

static void round_trip(word_table *table, word_query query, measure_function *measure) {
    ferry_copy *copy = NULL;
    word_table on_device;

    double start = milliseconds();
    FERRY_MUST(FERRY_UPLOAD(&copy, word_table, table, 1, NULL));
    print_transfer("upload:", copy, milliseconds() - start);
    printf("objects:  %" PRIu64 " nodes, strings and arrays\n",
           ferry_measure(copy, FERRY_METRIC_OBJECTS));

    FERRY_MUST(FERRY_VALUE(copy, table, &on_device));
    start = milliseconds();
    measure(on_device, query);
    printf("kernel:   %.2f ms\n", milliseconds() - start);

    start = milliseconds();
    FERRY_MUST(ferry_pull(copy, FERRY_SAME_SHAPE));
    print_transfer("pull:", copy, milliseconds() - start);

    ferry_free(copy);
}

/* ferry never falls back to the simulated device by itself, so the demo chooses, and says so. */
static measure_function *choose_device(void) {
#ifdef DEMO_HAS_CUDA
    const char *backend = getenv("FERRY_BACKEND");
    const bool simulate = backend != NULL && strcmp(backend, "sim") == 0;
    const char *gpu = simulate ? NULL : find_gpu();
    if (gpu != NULL) {
        printf("device:   GPU, %s\n", gpu);
        return measure_on_gpu;
    }
    const char *reason = simulate ? "FERRY_BACKEND=sim" : "no usable GPU";
#else
    const char *reason = "built without nvcc";
#endif
    printf("device:   simulated (%s), so the times say nothing about a GPU\n", reason);
    setenv("FERRY_BACKEND", "sim", 1);
    return measure_on_simulator;
}

/* The closest first, then the most frequent, then the one that occurs first. */
static bool ranks_before(const word_entry *a, const word_entry *b) {
    if (a->distance != b->distance) {
        return a->distance < b->distance;
    }
    return a->count != b->count ? a->count > b->count : a->positions[0] < b->positions[0];
}

/* Keeps `best` sorted. Its unused places are NULL. */
static void consider(const word_entry *best[WORDS_SHOWN], const word_entry *entry) {
    for (size_t k = 0; k < WORDS_SHOWN && entry != NULL; k++) {
        if (best[k] == NULL || ranks_before(entry, best[k])) {
            const word_entry *displaced = best[k];
            best[k] = entry;
            entry = displaced;
        }
    }
}

static void print_closest(const word_table *table, const char *query) {
    const word_entry *best[WORDS_SHOWN] = {NULL};
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (const word_entry *entry = table->buckets[i]; entry != NULL; entry = entry->next) {
            consider(best, entry);
        }
    }
    printf("\nclosest to \"%s\":\n%8s %7s %9s  %s\n", query, "distance", "count", "first at",
           "word");
    for (size_t k = 0; k < WORDS_SHOWN && best[k] != NULL; k++) {
        printf("%8zu %7zu %9zu  %s\n", best[k]->distance, best[k]->count, best[k]->positions[0],
               best[k]->text);
    }
}

int main(int argc, char **argv) {
    word_query query = {0};
    word_table table;
    if (argc != 3) {
        fprintf(stderr, "usage: ferry_demo FILE QUERY\n");
        return EXIT_FAILURE;
    }
    if (!parse_query(&query, argv[2])) {
        fprintf(stderr, "the query must have 1 to %d characters\n", MAX_QUERY_LENGTH);
        return EXIT_FAILURE;
    }
    if (!word_table_read(&table, argv[1])) {
        return EXIT_FAILURE;
    }
    if (table.word_count == 0) {
        fprintf(stderr, "%s has no words\n", argv[1]);
        return EXIT_FAILURE;
    }
    printf("input:    %s, %zu words, %zu different\n", argv[1], table.word_count,
           table.entry_count);
    round_trip(&table, query, choose_device());
    print_closest(&table, argv[2]);
    word_table_free(&table);
    return EXIT_SUCCESS;
}
