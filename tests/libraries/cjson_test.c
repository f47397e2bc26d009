/* cJSON documents: edits, single records, items that kernels unlink, and allocator hooks. */
#include "languages.h"
#include "on_device.h"

static void check_items(const cJSON *first) {
    const cJSON *last = NULL;
    for (const cJSON *item = first; item != NULL; item = item->next) {
        CHECK_ON_DEVICE(item);
        CHECK_NULL_OR_ON_DEVICE(item->string);
        CHECK_NULL_OR_ON_DEVICE(item->valuestring);
        CHECK(last == NULL || item->prev == last);
        check_items(item->child);
        last = item;
    }
    CHECK(first == NULL || first->prev == last);
}

static void star_name(cJSON *record) {
    for (cJSON *field = record->child; field != NULL; field = field->next) {
        if (strcmp(field->string, "name") == 0) {
            field->valuestring[0] = '*';
        }
    }
}

static void star_all_names(void *argument) {
    cJSON *document = argument;
    check_items(document->child);
    for (cJSON *record = document->child->child; record != NULL; record = record->next) {
        star_name(record);
    }
}

static ferry_copy *upload(const cJSON *document) {
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, cJSON, document, 1, NULL));
    return copy;
}

static void kernel_edits_every_record(void) {
    cJSON *document = load_languages();
    cJSON *expected = load_starred_languages();
    ferry_copy *copy = upload(document);
    CHECK_OK(ferry_verify(copy));
    CHECK_OK(ferry_sim_launch(star_all_names, FERRY_DEVICE(copy, document)));
    CHECK_OK(ferry_pull(copy, 0));
    check_same_json(document, expected);
    ferry_free(copy);
    cJSON_Delete(document);
    cJSON_Delete(expected);
}

static void an_item_brings_its_siblings(void) {
    cJSON *document = load_languages();
    cJSON *records = document->child;
    ferry_copy *copy = upload(cJSON_GetArrayItem(records, 1000));
    CHECK(FERRY_DEVICE(copy, records->child) != NULL);
    CHECK(FERRY_DEVICE(copy, records->child->prev) != NULL);
    CHECK(FERRY_DEVICE(copy, records) == NULL);
    ferry_free(copy);
    cJSON_Delete(document);
}

static void star_lone_record(void *argument) {
    cJSON *record = argument;
    CHECK(record->next == NULL && record->prev == NULL);
    check_items(record->child);
    star_name(record);
}

static void a_record_travels_alone(void) {
    cJSON *document = load_languages();
    cJSON *record = cJSON_GetArrayItem(document->child, 1000);
    const cJSON before = *record;
    ferry_copy *copy = NULL;
    CHECK_OK(FERRY_UPLOAD(&copy, cJSON_Record, record, 1, NULL));
    CHECK_OK(ferry_verify(copy));
    CHECK(FERRY_DEVICE(copy, record->next) == NULL && FERRY_DEVICE(copy, record->prev) == NULL);
    CHECK_OK(ferry_sim_launch(star_lone_record, FERRY_DEVICE(copy, record)));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(record->next == before.next && record->prev == before.prev);
    CHECK(cJSON_GetStringValue(cJSON_GetObjectItem(record, "name"))[0] == '*');
    ferry_free(copy);
    cJSON_Delete(document);
}

static void unlink_item(void *argument) {
    cJSON *item = argument;
    item->prev->next = item->next;
    item->next->prev = item->prev;
    item->next = NULL;
    item->prev = NULL;
}

/* Hooks that hand the last item freed out again, as malloc may or may not. */
static void *spare_item;

static void *reusing_malloc(size_t size) {
    void *block = spare_item;
    if (block == NULL || size != sizeof(cJSON)) {
        return malloc(size < sizeof(cJSON) ? sizeof(cJSON) : size);
    }
    spare_item = NULL;
    return block;
}

static void reusing_free(void *block) {
    free(spare_item);
    spare_item = block;
}

static void an_unlinked_item_may_be_deleted(void) {
    cJSON *expected = load_languages();
    cJSON_DeleteItemFromArray(expected->child, 5);
    cJSON_Hooks hooks = {reusing_malloc, reusing_free};
    cJSON_InitHooks(&hooks);
    cJSON *document = load_languages();
    cJSON *item = cJSON_GetArrayItem(document->child, 5);
    ferry_copy *copy = upload(document);
    CHECK_OK(ferry_sim_launch(unlink_item, FERRY_DEVICE(copy, item)));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(item->next == NULL && item->prev == NULL);

    cJSON_Delete(item);
    cJSON *newcomer = cJSON_CreateNumber(42);
    CHECK(newcomer == item);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(cJSON_IsNumber(newcomer) && newcomer->valueint == 42 && newcomer->child == NULL);

    cJSON_InitHooks(NULL);
    check_same_json(document, expected);
    ferry_free(copy);
    cJSON_Delete(newcomer);
    cJSON_Delete(document);
    cJSON_Delete(expected);
}

static void a_push_follows_the_librarys_edits(void) {
    cJSON *document = load_languages();
    ferry_copy *copy = upload(document);
    cJSON_DeleteItemFromArray(document->child, 0);
    CHECK(cJSON_AddItemToArray(document->child, cJSON_Parse("{\"name\": \"C\"}")));
    CHECK_OK(ferry_push(copy, 0));
    CHECK_OK(ferry_verify(copy));
    CHECK_OK(ferry_sim_launch(star_all_names, FERRY_DEVICE(copy, document)));
    CHECK_OK(ferry_pull(copy, 0));

    cJSON *expected = load_starred_languages();
    cJSON_DeleteItemFromArray(expected->child, 0);
    CHECK(cJSON_AddItemToArray(expected->child, cJSON_Parse("{\"name\": \"*\"}")));
    check_same_json(document, expected);
    ferry_free(copy);
    cJSON_Delete(document);
    cJSON_Delete(expected);
}

/* Hooks whose blocks free() would refuse, and which refuse those of malloc(). */
enum { HEADER_SIZE = 16 };
static const char header[HEADER_SIZE] = "from the hook";
static size_t live_blocks;

static void *marking_malloc(size_t size) {
    char *block = NEW(char, HEADER_SIZE + size);
    memcpy(block, header, HEADER_SIZE);
    live_blocks++;
    return block + HEADER_SIZE;
}

static void marking_free(void *pointer) {
    char *block = (char *)pointer - HEADER_SIZE;
    CHECK(memcmp(block, header, HEADER_SIZE) == 0);
    live_blocks--;
    free(block);
}

static void *allocate_as_cjson(size_t size, size_t alignment, void *user) {
    CHECK(alignment <= HEADER_SIZE && user == NULL);
    return cJSON_malloc(size);
}

static void release_as_cjson(void *block, void *user) {
    CHECK(user == NULL);
    cJSON_free(block);
}

static void a_download_uses_the_librarys_hooks(void) {
    cJSON_Hooks hooks = {marking_malloc, marking_free};
    cJSON_InitHooks(&hooks);
    cJSON *document = load_languages();
    const size_t blocks_in_document = live_blocks;
    ferry_copy *copy = upload(document);

    ferry_options options = FERRY_OPTIONS_INIT;
    options.allocate = allocate_as_cjson;
    options.release = release_as_cjson;
    cJSON *twin = NULL;
    CHECK_OK(FERRY_DOWNLOAD(&twin, cJSON, FERRY_DEVICE(copy, document), 1, &options));
    ferry_free(copy);
    CHECK(live_blocks == 2 * blocks_in_document);
    check_same_json(twin, document);
    cJSON_Delete(twin);
    cJSON_Delete(document);
    CHECK(live_blocks == 0);
}

TEST_MAIN(TEST_CASE(kernel_edits_every_record), TEST_CASE(an_item_brings_its_siblings),
          TEST_CASE(a_record_travels_alone), TEST_CASE(an_unlinked_item_may_be_deleted),
          TEST_CASE(a_push_follows_the_librarys_edits),
          TEST_CASE(a_download_uses_the_librarys_hooks))
