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

typedef struct handle {
    int64_t is_list;
    int *numbers;
} handle;

FERRY_DESCRIBE(handle, self) {
    if (self->is_list) {
        FERRY_ARRAY_UNTIL(self->numbers, i, self->numbers[i] == 0);
    } else {
        FERRY_HOST_ONLY(self->numbers);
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

static void a_host_only_member_that_becomes_an_array_is_null(void) {
    handle host = {0, (int *)64};
    const int64_t is_list = 1;
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, handle, &host, 1, NULL));
    store(FERRY_DEVICE(copy, &host.is_list), &is_list, sizeof is_list);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(host.is_list == 1 && host.numbers == NULL);
    ferry_free(copy);
}

TEST_MAIN(TEST_CASE(a_host_only_member_that_becomes_an_array_is_null),
          TEST_CASE(an_input_string_keeps_its_size_beside_a_shorter_array),
          TEST_CASE(members_right_behind_their_owner_get_their_own_block))
