/* Descriptions of cJSON's items, written for cJSON 1.7.
 *
 *     FERRY_UPLOAD(&copy, cJSON, document, 1, NULL);        a whole document
 *     FERRY_UPLOAD(&copy, cJSON_Record, item, 1, NULL);     one item and what lies below it
 *
 * cJSON_Delete frees a download, provided that options.allocate matches cJSON's hooks and that no
 * item is a reference or has a constant key. */
#ifndef CJSON_FERRY_H
#define CJSON_FERRY_H

#include <cjson/cJSON.h>
#include <ferry/ferry.h>

/* The first child's `prev` is the last child: a cycle, which needs no care. */
FERRY_DESCRIBE(cJSON, self) {
    FERRY_OBJECT(cJSON, self->next);
    FERRY_OBJECT(cJSON, self->prev);
    FERRY_OBJECT(cJSON, self->child);
    FERRY_STRING(self->string);
    FERRY_STRING(self->valuestring);
}

/* The same struct under a second name, for an item whose siblings stay behind. */
typedef cJSON cJSON_Record;

FERRY_DESCRIBE(cJSON_Record, self) {
    FERRY_HOST_ONLY(self->next);
    FERRY_HOST_ONLY(self->prev);
    FERRY_OBJECT(cJSON, self->child);
    FERRY_STRING(self->string);
    FERRY_STRING(self->valuestring);
}

#endif
