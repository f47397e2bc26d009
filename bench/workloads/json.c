/* A cJSON document of about a million items: the languages of ISO 639-3, over and over. */
#include "base/settings.h"
#include "base/support.h"
#include "cjson_ferry.h"
#include "workloads/workload.h"

#include <stdlib.h>
#include <unistd.h>

#define RECORDS 200000

static const char *json_missing(void) {
    return access(settings.json_path, R_OK) == 0
               ? NULL
               : "no iso_639-3.json; install iso-codes, or name it with --json";
}

static cJSON *parse_file(const char *path) {
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t room = 0;
    if (!file || getdelim(&text, &room, '\0', file) < 0 || fclose(file) != 0) {
        fail("cannot read %s, or it is empty", path);
    }
    cJSON *parsed = cJSON_Parse(text);
    free(text);
    return parsed;
}

static void append(cJSON *array, cJSON *item) {
    if (!cJSON_AddItemToArray(array, item)) {
        fail("no memory for the JSON document");
    }
}

/* An array with one array of records for each pass through the file. */
static void *build_json(double scale) {
    cJSON *source = parse_file(settings.json_path);
    const cJSON *languages = cJSON_GetObjectItem(source, "639-3");
    if (!languages || !languages->child) {
        fail("%s is not JSON with records under \"639-3\"", settings.json_path);
    }
    cJSON *document = cJSON_CreateArray();
    for (size_t left = scaled(RECORDS, scale); left > 0;) {
        cJSON *part = cJSON_CreateArray();
        append(document, part);
        for (const cJSON *record = languages->child; record && left > 0; record = record->next) {
            append(part, cJSON_Duplicate(record, true));
            left--;
        }
    }
    cJSON_Delete(source);
    return document;
}

static const ferry_type *json_type(void) {
    return FERRY_TYPE(cJSON);
}

static size_t text_size(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

static void list_json(void *root, inventory *found) {
    for (cJSON *item = root; item; item = item->next) {
        note_block(found, item, sizeof *item);
        NOTE_LINK(found, item->next);
        NOTE_LINK(found, item->prev);
        NOTE_LINK(found, item->child);
        NOTE_ARRAY(found, item->string, text_size(item->string));
        NOTE_ARRAY(found, item->valuestring, text_size(item->valuestring));
        list_json(item->child, found);
    }
}

static cJSON *flatten_children(const cJSON *first, arena *flat);

static cJSON *flatten_item(const cJSON *item, arena *flat) {
    cJSON *copy = ARENA_NEW(flat, cJSON, 1);
    *copy = *item;
    copy->string = arena_put_text(flat, item->string);
    copy->valuestring = arena_put_text(flat, item->valuestring);
    copy->child = item->child ? flatten_children(item->child, flat) : NULL;
    return copy;
}

/* As in cJSON, the first child's `prev` is the last child. */
static cJSON *flatten_children(const cJSON *first, arena *flat) {
    cJSON *head = flatten_item(first, flat);
    cJSON *last = head;
    for (const cJSON *item = first->next; item; item = item->next) {
        cJSON *copy = flatten_item(item, flat);
        copy->prev = arena_on_device(flat, last);
        last->next = arena_on_device(flat, copy);
        last = copy;
    }
    head->prev = arena_on_device(flat, last);
    return arena_on_device(flat, head);
}

static void flatten_json(const void *root, arena *flat) {
    flatten_item(root, flat);
}

const workload json_workload = {
    .name = "json",
    .shape = "a cJSON document of 200,000 records from iso_639-3.json",
    .missing = json_missing,
    .build = build_json,
    .type = json_type,
    .list = list_json,
    .flatten = flatten_json,
    .visit = VISIT_JSON,
};
