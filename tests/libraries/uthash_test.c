/* A uthash table of string keys, searched and changed with uthash's own macros on both sides. */
#define HASH_BLOOM 16

#include "on_device.h"
#include "uthash_ferry.h"

enum { WORDS = 100000, KEY_SIZE = 16 };

typedef struct Word {
    char text[KEY_SIZE];
    char *outside_text; /* the key of every tenth word */
    int finds;
    UT_hash_handle hh;
} Word;

FERRY_DESCRIBE(Word, self) {
    FERRY_STRING(self->outside_text);
    UTHASH_FERRY_HANDLE(Word, self, hh);
}

typedef struct Words {
    Word *head;
} Words;

FERRY_DESCRIBE(Words, self) {
    FERRY_OBJECT(Word, self->head);
}

static const char *key_of(const Word *word) {
    return word->outside_text != NULL ? word->outside_text : word->text;
}

static void spell(char *key, int number) {
    (void)snprintf(key, KEY_SIZE, "word %d", number);
}

static void add_words(Words *words, int first, int end) {
    for (int number = first; number < end; number++) {
        Word *word = NEW(Word, 1);
        word->outside_text = number % 10 == 9 ? NEW(char, KEY_SIZE) : NULL;
        char *key = word->outside_text != NULL ? word->outside_text : word->text;
        spell(key, number);
        HASH_ADD_KEYPTR(hh, words->head, key, (unsigned)strlen(key), word);
    }
}

static Word *find(const Words *words, int number) {
    char key[KEY_SIZE];
    spell(key, number);
    Word *word = NULL;
    HASH_FIND(hh, words->head, key, (unsigned)strlen(key), word);
    return word;
}

static void free_words(Words *words) {
    Word *word = words->head;
    HASH_CLEAR(hh, words->head);
    while (word != NULL) {
        Word *next = word->hh.next;
        free(word->outside_text);
        free(word);
        word = next;
    }
}

static void find_every_word(void *argument) {
    const Words *words = argument;
    const UT_hash_table *table = words->head->hh.tbl;
    CHECK_ON_DEVICE(table->tail);
    CHECK_ON_DEVICE(&table->buckets[table->num_buckets - 1]);
    CHECK_ON_DEVICE(&table->bloom_bv[HASH_BLOOM_BYTELEN - 1]);
    const int count = (int)HASH_COUNT(words->head);
    for (int number = 0; number < count; number++) {
        Word *word = find(words, number);
        CHECK_ON_DEVICE(word);
        CHECK_ON_DEVICE(key_of(word));
        CHECK(word->hh.key == key_of(word) && word->hh.tbl == table);
        word->finds++;
    }
    CHECK(find(words, count) == NULL);
}

static ferry_copy *upload(const Words *words) {
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, Words, words, 1, NULL));
    CHECK_OK(ferry_verify(copy));
    return copy;
}

static void check_found_once(ferry_copy *copy, Words *words, int count) {
    CHECK_OK(ferry_sim_launch(find_every_word, FERRY_DEVICE(copy, words)));
    CHECK_OK(ferry_pull(copy, 0));
    for (int number = 0; number < count; number++) {
        const Word *word = find(words, number);
        CHECK(word != NULL && word->finds == 1 && word->hh.key == key_of(word));
    }
}

static void a_kernel_finds_every_key(void) {
    Words words = {NULL};
    add_words(&words, 0, WORDS);
    ferry_copy *copy = upload(&words);
    check_found_once(copy, &words, WORDS);
    ferry_free(copy);
    free_words(&words);
}

static void a_push_follows_new_buckets(void) {
    Words words = {NULL};
    add_words(&words, 0, 10);
    const unsigned buckets = words.head->hh.tbl->num_buckets;
    ferry_copy *copy = upload(&words);
    add_words(&words, 10, 2000);
    CHECK(words.head->hh.tbl->num_buckets > buckets);
    CHECK_OK(ferry_push(copy, 0));
    check_found_once(copy, &words, 2000);
    ferry_free(copy);
    free_words(&words);
}

static void delete_first_word(void *argument) {
    Words *words = argument;
    Word *first = words->head;
    CHECK(first != NULL && first->hh.next != NULL); /* uthash would free the table with the last */
    HASH_DELETE(hh, words->head, first);
}

static void a_kernel_moves_the_head(void) {
    Words words = {NULL};
    add_words(&words, 0, 1000);
    Word *first = words.head;
    ferry_copy *copy = upload(&words);
    CHECK_OK(ferry_sim_launch(delete_first_word, FERRY_DEVICE(copy, &words)));
    CHECK_OK(ferry_pull(copy, 0));
    free(first);
    CHECK_OK(ferry_pull(copy, 0));
    ferry_free(copy);
    CHECK(HASH_COUNT(words.head) == 999 && find(&words, 0) == NULL);
    CHECK(words.head == find(&words, 1));
    free_words(&words);
}

TEST_MAIN(TEST_CASE(a_kernel_finds_every_key), TEST_CASE(a_push_follows_new_buckets),
          TEST_CASE(a_kernel_moves_the_head))
