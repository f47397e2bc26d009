/* An ordinary chained hash table of the words of a text, and its description for ferry. */
#ifndef WORD_TABLE_H
#define WORD_TABLE_H

#include <ferry/ferry.h>
#include <stdbool.h>

typedef struct word_entry {
    struct word_entry *next; /* in the same bucket */
    char *text;              /* UTF-8 */
    size_t *positions;       /* where the word occurs: the text's first word is number 1 */
    size_t count;
    size_t capacity;
    size_t distance; /* left to a kernel */
} word_entry;

typedef struct word_table {
    word_entry **buckets;
    size_t bucket_count;
    size_t entry_count; /* different words */
    size_t word_count;  /* all words */
} word_table;

/* These two blocks are all that ferry needs. What is marked FERRY_IN does not travel back. */
FERRY_DESCRIBE(word_entry, self) {
    FERRY_STRING(self->text, FERRY_IN);
    FERRY_ARRAY(self->positions, self->count, FERRY_IN);
    FERRY_OBJECT(word_entry, self->next);
}

FERRY_DESCRIBE(word_table, self) {
    FERRY_ARRAY(self->buckets, self->bucket_count, FERRY_IN);
    FERRY_FOR (i, self->bucket_count) {
        FERRY_OBJECT(word_entry, self->buckets[i]);
    }
}

#ifdef __cplusplus
extern "C" {
#endif

/* Fills *table from a UTF-8 file. A word is a run of letters and digits, with any apostrophes
 * between them. On failure it prints the reason to stderr and leaves the table empty. */
bool word_table_read(word_table *table, const char *path);

/* Adds the next word of the text to a table that starts as all zeros. Fails without memory. */
bool word_table_add(word_table *table, const char *text, size_t length);

void word_table_free(word_table *table);

#ifdef __cplusplus
}
#endif

#endif
