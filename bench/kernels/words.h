/* The traversal of the demo's hash table. */
#ifndef BENCH_KERNELS_WORDS_H
#define BENCH_KERNELS_WORDS_H

#include "kernels/job.h"
#include "word_table.h"

KERNEL_CODE uint64_t visit_words(const word_table *table, lane self, bool change) {
    uint64_t digest = 0;
    for (size_t i = self.index; i < table->bucket_count; i += self.count) {
        uint64_t chain = 0;
        for (word_entry *entry = table->buckets[i]; entry; entry = entry->next) {
            if (change) {
                entry->distance++;
            }
            chain = chain * 131 + entry->distance + 3 * digest_text(entry->text);
            for (size_t k = 0; k < entry->count; k++) {
                chain = chain * 131 + entry->positions[k];
            }
        }
        digest += weight_of(i) * chain;
    }
    return digest;
}

#endif
