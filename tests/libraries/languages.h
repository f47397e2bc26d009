/* The JSON document of the cJSON tests: the languages of ISO 639-3, from Debian's iso-codes. */
#ifndef FERRY_TESTS_LIBRARIES_LANGUAGES_H
#define FERRY_TESTS_LIBRARIES_LANGUAGES_H

#include "cjson_ferry.h"
#include "support/check.h"

/* An object whose only member is a long array of records. */
static inline cJSON *load_languages(void) {
    FILE *file = fopen(DATA_FILE, "rb");
    CHECK(file != NULL);
    char *text = NULL;
    size_t room = 0;
    CHECK(getdelim(&text, &room, '\0', file) > 0);
    CHECK(fclose(file) == 0);
    cJSON *document = cJSON_Parse(text);
    free(text);
    CHECK(document != NULL && cJSON_GetArraySize(document->child) > 7000);
    return document;
}

/* What the kernels do, through cJSON's own functions: each name's first letter becomes a star. */
static inline cJSON *load_starred_languages(void) {
    cJSON *document = load_languages();
    cJSON *record = NULL;
    cJSON_ArrayForEach(record, document->child) {
        cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, "name"))[0] = '*';
    }
    return document;
}

/* Unlike cJSON_Compare, this minds the order of members. */
static inline void check_same_json(const cJSON *actual, const cJSON *expected) {
    char *actual_text = cJSON_PrintUnformatted(actual);
    char *expected_text = cJSON_PrintUnformatted(expected);
    CHECK(actual_text != NULL && expected_text != NULL && strcmp(actual_text, expected_text) == 0);
    cJSON_free(actual_text);
    cJSON_free(expected_text);
}

#endif
