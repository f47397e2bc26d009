#include "word_table.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_BUCKET_COUNT = 64 };

/* FNV-1a. */
static size_t hash(const char *text, size_t length) {
    uint64_t value = 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++) {
        value = (value ^ (unsigned char)text[i]) * 0x100000001b3U;
    }
    return (size_t)(value ^ (value >> 32));
}

static void link_entry(word_entry **bucket, word_entry *entry) {
    entry->next = *bucket;
    *bucket = entry;
}

static bool grow(word_table *table) {
    const size_t count = table->bucket_count == 0 ? FIRST_BUCKET_COUNT : 2 * table->bucket_count;
    word_entry **buckets = calloc(count, sizeof *buckets);
    if (buckets == NULL) {
        return false;
    }
    for (size_t i = 0; i < table->bucket_count; i++) {
        while (table->buckets[i] != NULL) {
            word_entry *entry = table->buckets[i];
            table->buckets[i] = entry->next;
            link_entry(&buckets[hash(entry->text, strlen(entry->text)) % count], entry);
        }
    }
    free(table->buckets);
    table->buckets = buckets;
    table->bucket_count = count;
    return true;
}

static word_entry *find_or_insert(word_table *table, const char *text, size_t length) {
    word_entry **bucket = &table->buckets[hash(text, length) % table->bucket_count];
    for (word_entry *entry = *bucket; entry != NULL; entry = entry->next) {
        if (strncmp(entry->text, text, length) == 0 && entry->text[length] == '\0') {
            return entry;
        }
    }
    word_entry *entry = calloc(1, sizeof *entry);
    char *own_text = strndup(text, length);
    if (entry == NULL || own_text == NULL) {
        free(entry);
        free(own_text);
        return NULL;
    }
    entry->text = own_text;
    link_entry(bucket, entry);
    table->entry_count++;
    return entry;
}

static bool append_position(word_entry *entry, size_t position) {
    if (entry->count == entry->capacity) {
        const size_t capacity = entry->capacity == 0 ? 1 : 2 * entry->capacity;
        size_t *positions = realloc(entry->positions, capacity * sizeof *positions);
        if (positions == NULL) {
            return false;
        }
        entry->positions = positions;
        entry->capacity = capacity;
    }
    entry->positions[entry->count++] = position;
    return true;
}

bool word_table_add(word_table *table, const char *text, size_t length) {
    if (table->entry_count >= table->bucket_count && !grow(table)) {
        return false;
    }
    word_entry *entry = find_or_insert(table, text, length);
    return entry != NULL && append_position(entry, ++table->word_count);
}

void word_table_free(word_table *table) {
    for (size_t i = 0; i < table->bucket_count; i++) {
        while (table->buckets[i] != NULL) {
            word_entry *entry = table->buckets[i];
            table->buckets[i] = entry->next;
            free(entry->text);
            free(entry->positions);
            free(entry);
        }
    }
    free(table->buckets);
    *table = (word_table){0};
}
