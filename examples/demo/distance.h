/* The kernel's work, in plain C so that the GPU and the simulated device run the same code. */
#ifndef DISTANCE_H
#define DISTANCE_H

#include "word_table.h"

#ifdef __CUDACC__
#define ON_BOTH_SIDES __host__ __device__
#else
#define ON_BOTH_SIDES
#endif

enum { MAX_QUERY_LENGTH = 64 };

/* It holds no pointer, so it goes to the kernel by value. */
typedef struct word_query {
    uint32_t characters[MAX_QUERY_LENGTH];
    size_t length;
} word_query;

/* Takes one character off a UTF-8 string. Its bytes, side by side, are enough to compare it. */
static inline ON_BOTH_SIDES uint32_t take_character(const char **text) {
    uint32_t character = (unsigned char)*(*text)++;
    while (((unsigned char)**text & 0xc0U) == 0x80U) {
        character = character << 8U | (unsigned char)*(*text)++;
    }
    /* Books have the curly apostrophe where keyboards have the straight one. */
    return character == 0xe28099U ? '\'' : character;
}

/* Fails if the text is empty or too long. */
static inline bool parse_query(word_query *query, const char *text) {
    query->length = 0;
    while (*text != '\0' && query->length < MAX_QUERY_LENGTH) {
        query->characters[query->length++] = take_character(&text);
    }
    return query->length > 0 && *text == '\0';
}

static inline ON_BOTH_SIDES size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Levenshtein's distance. It keeps one row of the matrix, so the word may have any length. */
static inline ON_BOTH_SIDES size_t edit_distance(const char *word, const word_query *query) {
    size_t row[MAX_QUERY_LENGTH + 1] = {0};
    for (size_t k = 1; k <= query->length; k++) {
        row[k] = k;
    }
    while (*word != '\0') {
        const uint32_t character = take_character(&word);
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= query->length; k++) {
            const size_t replace = diagonal + (character != query->characters[k - 1]);
            diagonal = row[k];
            row[k] = smaller(replace, smaller(row[k], row[k - 1]) + 1);
        }
    }
    return row[query->length];
}

/* On the device, the pointers are followed just as on the host. */
static inline ON_BOTH_SIDES void measure_chain(word_entry *first, const word_query *query) {
    for (word_entry *entry = first; entry != NULL; entry = entry->next) {
        entry->distance = edit_distance(entry->text, query);
    }
}

#endif
