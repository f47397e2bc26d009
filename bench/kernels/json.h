/* The traversal of the cJSON document: an array of arrays of flat records. */
#ifndef BENCH_KERNELS_JSON_H
#define BENCH_KERNELS_JSON_H

#include "kernels/job.h"

#include <cjson/cJSON.h>

KERNEL_CODE uint64_t visit_json_item(cJSON *item, bool change) {
    if (change) {
        item->valueint++;
    }
    const uint64_t before = item->prev ? (uint64_t)item->prev->type : 0;
    return (uint64_t)item->valueint + 3 * digest_text(item->string) +
           5 * digest_text(item->valuestring) + 7 * before;
}

KERNEL_CODE uint64_t visit_json_record(cJSON *record, bool change) {
    uint64_t digest = visit_json_item(record, change);
    for (cJSON *field = record->child; field; field = field->next) {
        digest = digest * 131 + visit_json_item(field, change);
    }
    return digest;
}

/* A team shares each array: all its lanes follow the chain, and take the records in turn. */
KERNEL_CODE uint64_t visit_json(const cJSON *document, lane self, bool change) {
    const size_t team_size = self.count < 256 ? self.count : 256;
    uint64_t digest = 0;
    size_t part_index = 0;
    for (const cJSON *part = document->child; part; part = part->next, part_index++) {
        const bool is_ours = part_index % (self.count / team_size) == self.index / team_size;
        size_t i = 0;
        for (cJSON *record = is_ours ? part->child : NULL; record; record = record->next, i++) {
            if (i % team_size == self.index % team_size) {
                digest += weight_of(part_index << 32 | i) * visit_json_record(record, change);
            }
        }
    }
    return digest;
}

#endif
