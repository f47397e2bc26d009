/* The demo's reader, table and distance, apart from any device. */
#include "distance.h"
#include "support/check.h"

static bool read_text(word_table *table, const char *text) {
    char path[32];
    FILE *file = tmpfile();
    CHECK(file != NULL && fputs(text, file) >= 0 && fflush(file) == 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    const bool read = word_table_read(table, path);
    CHECK(fclose(file) == 0);
    return read;
}

/* Puts the words back in order from their positions, each followed by a space. */
static void expect_words(const char *text, const char *expected) {
    const char *words[16] = {NULL};
    word_table table;
    CHECK(read_text(&table, text) && table.word_count < 16);
    for (size_t i = 0; i < table.bucket_count; i++) {
        for (const word_entry *entry = table.buckets[i]; entry != NULL; entry = entry->next) {
            for (size_t k = 0; k < entry->count; k++) {
                words[entry->positions[k] - 1] = entry->text;
            }
        }
    }
    char joined[256] = "";
    for (size_t i = 0, used = 0; i < table.word_count; i++) {
        used += (size_t)snprintf(joined + used, sizeof joined - used, "%s ", words[i]);
    }
    CHECK(strcmp(joined, expected) == 0);
    word_table_free(&table);
}

static void line_ends_and_marks_change_nothing(void) {
    expect_words("to be\nor to\n", "to be or to ");
    expect_words("to be\r\nor to\r\n", "to be or to ");
    expect_words("to be\ror to", "to be or to ");
    expect_words("\uFEFFto\u00A0be\n\n\t or to \n\n", "to be or to ");
    expect_words("", "");
}

static void words_of_any_script(void) {
    expect_words("“naïve”—слово, e\u0301té 42.", "naïve слово e\u0301té 42 ");
    expect_words("'don't' it’s a''b dogs'", "don't it’s a b dogs ");
}

static void other_encodings_are_refused(void) {
    word_table table;
    CHECK(!read_text(&table, "fine\ncaf\xe9\n") && table.buckets == NULL);
    CHECK(!read_text(&table, "cut \xc3") && table.buckets == NULL);
}

static void growth_keeps_every_word(void) {
    word_table table = {0};
    for (int i = 0; i < 3000; i++) {
        char word[16];
        CHECK(word_table_add(&table, word, (size_t)snprintf(word, sizeof word, "%d", i % 1000)));
    }
    CHECK(table.word_count == 3000 && table.entry_count == 1000 && table.bucket_count >= 1000);
    word_table_free(&table);
}

static size_t distance(const char *word, const char *text) {
    word_query query;
    CHECK(parse_query(&query, text));
    return edit_distance(word, &query);
}

static void distances_count_characters(void) {
    CHECK(distance("same", "same") == 0);
    CHECK(distance("kitten", "sitting") == 3);
    CHECK(distance("sitting", "kitten") == 3);
    CHECK(distance("ab", "ba") == 2);
    CHECK(distance("a", "bcda") == 3);
    CHECK(distance("naïve", "naive") == 1);
    CHECK(distance("don’t", "don't") == 0);
    CHECK(distance("é", "è") == 1);
    CHECK(distance("日本語", "日本") == 1);
}

TEST_MAIN(TEST_CASE(line_ends_and_marks_change_nothing), TEST_CASE(words_of_any_script),
          TEST_CASE(other_encodings_are_refused), TEST_CASE(growth_keeps_every_word),
          TEST_CASE(distances_count_characters))
