/* The demo's hash table, with the demo's description. */
#include "base/settings.h"
#include "base/support.h"
#include "word_table.h"
#include "workloads/workload.h"

#include <unistd.h>

static const char *words_missing(void) {
    return access(settings.words_path, R_OK) == 0
               ? NULL
               : "no word list; install wamerican-insane, or name one with --words";
}

static void add_first_words(word_table *part, const word_table *whole, size_t count) {
    for (size_t i = 0; i < whole->bucket_count; i++) {
        for (const word_entry *entry = whole->buckets[i]; entry; entry = entry->next) {
            if (entry->positions[0] <= count &&
                !word_table_add(part, entry->text, strlen(entry->text))) {
                fail("no memory for the words");
            }
        }
    }
}

/* It never has more words than the file. */
static void *build_words(double scale) {
    static word_table whole;
    if (whole.word_count == 0 && !word_table_read(&whole, settings.words_path)) {
        fail("cannot use the word list");
    }
    if (scale >= 1) {
        return &whole;
    }
    word_table *part = allocate(sizeof *part);
    *part = (word_table){0};
    add_first_words(part, &whole, scaled(whole.word_count, scale));
    return part;
}

static const ferry_type *words_type(void) {
    return FERRY_TYPE(word_table);
}

static void list_words(void *root, inventory *found) {
    word_table *table = root;
    note_block(found, table, sizeof *table);
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (word_entry *entry = table->buckets[i]; entry; entry = entry->next) {
            NOTE_ARRAY(found, entry->text, strlen(entry->text) + 1);
            NOTE_ARRAY(found, entry->positions, entry->count);
            NOTE_ARRAY(found, entry->next, 1);
        }
        NOTE_ARRAY(found, table->buckets[i], 1);
    }
    NOTE_ARRAY(found, table->buckets, table->bucket_count);
}

static void flatten_words(const void *root, arena *flat) {
    const word_table table = *(const word_table *)root;
    word_table *copy = ARENA_NEW(flat, word_table, 1);
    word_entry **buckets = ARENA_NEW(flat, word_entry *, table.bucket_count);
    *copy = table;
    copy->buckets = arena_on_device(flat, buckets);
    for (size_t i = 0; i < table.bucket_count; i++) {
        word_entry **link = &buckets[i];
        for (const word_entry *entry = table.buckets[i]; entry; entry = entry->next) {
            word_entry *placed = ARENA_NEW(flat, word_entry, 1);
            *placed = *entry;
            placed->positions = ARENA_PUT(flat, entry->positions, entry->count);
            placed->text = arena_put_text(flat, entry->text);
            *link = arena_on_device(flat, placed);
            link = &placed->next;
        }
        *link = NULL;
    }
}

const workload words_workload = {
    .name = "words",
    .shape = "the demo's hash table of a word list",
    .missing = words_missing,
    .build = build_words,
    .type = words_type,
    .list = list_words,
    .flatten = flatten_words,
    .visit = VISIT_WORDS,
};
