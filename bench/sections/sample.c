#include "sections/sample.h"

#include "base/figures.h"
#include "base/settings.h"
#include "base/support.h"

#include <stdlib.h>

#define SAMPLE_OBJECTS 2048

/* For links, and for blocks, which start with their address. */
static int compare_addresses(const void *left, const void *right) {
    const uintptr_t first = (uintptr_t) * (char *const *)left;
    const uintptr_t second = (uintptr_t) * (char *const *)right;
    return (first > second) - (first < second);
}

static inventory sorted_inventory(const trial *self) {
    inventory found = {
        .blocks = allocate(self->counts.block_count * sizeof *found.blocks),
        .links = allocate(self->counts.link_count * sizeof *found.links),
    };
    self->load->list(self->root, &found);
    qsort(found.blocks, found.block_count, sizeof *found.blocks, compare_addresses);
    qsort(found.links, found.link_count, sizeof *found.links, compare_addresses);
    return found;
}

const sample *sample_of(const trial *whole) {
    static sample taken;
    if (!taken.base.root) {
        const workload *load = whole->load;
        const double objects = (double)whole->counts.block_count;
        /* Never much of a small workload, so that a run at a small scale is quick. */
        const double share = SAMPLE_OBJECTS * (settings.scale < 0.1 ? 0.1 : 1) / objects;
        taken.base = share < 1 ? trial_of(load, load->build(settings.scale * share)) : *whole;
        taken.found = sorted_inventory(&taken.base);
        taken.factor = objects / (double)taken.found.block_count;
        record(load->name, "sample_objects", (double)taken.found.block_count);
    }
    return &taken;
}

static int compare_with_block(const void *key, const void *element) {
    const host_block *block = element;
    if ((uintptr_t)key < (uintptr_t)block->start) {
        return -1;
    }
    return (uintptr_t)key - (uintptr_t)block->start < block->size ? 0 : 1;
}

size_t block_holding(const sample *self, const char *address) {
    const host_block *block = bsearch(address, self->found.blocks, self->found.block_count,
                                      sizeof *block, compare_with_block);
    if (!block) {
        fail("%s: a pointer leads out of the listed blocks", self->base.load->name);
    }
    return (size_t)(block - self->found.blocks);
}
