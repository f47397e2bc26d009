/* A real kernel walks a cJSON document. */
#include "languages.h"
#include "support/gpu.h"

enum { THREADS = 128 };

__device__ static bool same_text(const char *a, const char *b) {
    while (*a != '\0' && *a == *b) {
        a++;
        b++;
    }
    return *a == *b;
}

/* Every thread walks the whole chain backwards, from the first record's `prev`, and takes its
 * share.
 */
__global__ static void star_all_names(cJSON *document) {
    cJSON *first = document->child->child;
    cJSON *record = first;
    unsigned index = 0;
    do {
        record = record->prev;
        cJSON *field = index++ % THREADS == threadIdx.x ? record->child : nullptr;
        for (; field != nullptr; field = field->next) {
            if (same_text(field->string, "name")) {
                field->valuestring[0] = '*';
            }
        }
    } while (record != first);
}

static void kernel_edits_every_record(void) {
    cJSON *document = load_languages();
    cJSON *expected = load_starred_languages();
    ferry_copy *copy = nullptr;
    CHECK_OK(FERRY_UPLOAD(&copy, cJSON, document, 1, nullptr));
    CHECK_OK(ferry_verify(copy));
    star_all_names<<<1, THREADS>>>(FERRY_DEVICE(copy, document));
    CHECK_CUDA(cudaGetLastError());
    CHECK_OK(ferry_pull(copy, 0));
    check_same_json(document, expected);

    cJSON *twin = nullptr;
    CHECK_OK(FERRY_DOWNLOAD(&twin, cJSON, FERRY_DEVICE(copy, document), 1, nullptr));
    check_same_json(twin, expected);
    ferry_free(copy);
    cJSON_Delete(twin);
    cJSON_Delete(document);
    cJSON_Delete(expected);
}

GPU_TEST_MAIN(TEST_CASE(kernel_edits_every_record))
