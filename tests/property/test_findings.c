/* The smallest forms of what the generated tests have found. */
#include "support/batch.h"
#include "support/ledger.h"

typedef struct label {
    char *prefix;
    char *text;
} label;

FERRY_DESCRIBE(label, self) {
    FERRY_ARRAY(self->prefix, 2);
    FERRY_STRING(self->text, FERRY_IN);
}

typedef struct entry {
    int64_t count;
    struct entry *children;
} entry;

FERRY_DESCRIBE(entry, self) {
    FERRY_ARRAY(self->children, self->count);
    FERRY_FOR (i, self->count) {
        FERRY_MEMBER(entry, self->children[i]);
    }
}

static void store(void *device, const void *bytes, size_t size) {
    batch writes = {0};
    batch_write(&writes, (uintptr_t)device, bytes, size);
    batch_run(&writes);
}

static void an_input_string_keeps_its_size_beside_a_shorter_array(void) {
    char *text = strdup("abcdef");
    label host = {text, text};
    ferry_copy *copy = NULL;
    const char computed = 'x';
    const char *const no_prefix = NULL;
    char found = 0;
    CHECK_OK(FERRY_UPLOAD(&copy, label, &host, 1, NULL));
    store(FERRY_DEVICE(copy, text + 4), &computed, 1);
    store(FERRY_DEVICE(copy, &host.prefix), &no_prefix, sizeof no_prefix);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK_OK(ferry_push(copy, FERRY_NEW_ONLY));
    CHECK_OK(FERRY_VALUE(copy, text + 4, &found));
    CHECK(found == computed);
    ferry_free(copy);
    free(text);
}

static void members_right_behind_their_owner_get_their_own_block(void) {
    entry pool[2] = {{1, &pool[1]}, {0, NULL}};
    ledger book = {0};
    ferry_options options = FERRY_OPTIONS_INIT;
    ledger_attach(&book, &options);
    ferry_copy *copy = NULL;
    entry *built = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, entry, &pool[0], 1, NULL));
    CHECK_OK(FERRY_DOWNLOAD(&built, entry, FERRY_DEVICE(copy, &pool[0]), 1, &options));
    CHECK(ledger_close(&book) == 2);
    ferry_free(copy);
}

TEST_MAIN(TEST_CASE(an_input_string_keeps_its_size_beside_a_shorter_array),
          TEST_CASE(members_right_behind_their_owner_get_their_own_block))
