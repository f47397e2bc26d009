/* The peer that most programs start with: cudaMalloc and cudaMemcpy for each object. */
#include "base/figures.h"
#include "base/support.h"
#include "device/device.h"
#include "sections/sample.h"
#include "sections/sections.h"

#include <stdlib.h>

/* Every pointer of the workloads leads to the start of a block. */
typedef struct per_object {
    sample part;
    size_t *targets; /* for each link, the index of its block */
    size_t root_block;
    void **on_device; /* for each block */
    char *patched;    /* room for any block */
} per_object;

/* Sends a block with its pointers patched. Gives the first link of the next block. */
static size_t send_block(per_object *self, size_t index, size_t link) {
    const inventory *found = &self->part.found;
    const host_block block = found->blocks[index];
    const char *source = block.start;
    for (; link < found->link_count; link++) {
        const size_t offset = (uintptr_t)found->links[link] - (uintptr_t)block.start;
        if (offset >= block.size) {
            break;
        }
        if (source == block.start) {
            source = memcpy(self->patched, block.start, block.size);
        }
        memcpy(self->patched + offset, &self->on_device[self->targets[link]], sizeof(void *));
    }
    device_send(self->on_device[index], source, block.size);
    return link;
}

static void copy_each_object(void *state) {
    per_object *self = state;
    const inventory *found = &self->part.found;
    for (size_t i = 0; i < found->block_count; i++) {
        self->on_device[i] = device_allocate(found->blocks[i].size);
    }
    size_t link = 0;
    for (size_t i = 0; i < found->block_count; i++) {
        link = send_block(self, i, link);
    }
    self->part.base.device_root = self->on_device[self->root_block];
    device_wait();
}

static void check_and_release(void *state, bool checked) {
    const per_object *self = state;
    check_device(state, checked);
    for (size_t i = 0; i < self->part.found.block_count; i++) {
        device_release(self->on_device[i]);
    }
}

void measure_per_object(trial *self) {
    per_object peer = {.part = *sample_of(self)};
    const inventory *found = &peer.part.found;
    peer.targets = allocate(found->link_count * sizeof *peer.targets);
    peer.root_block = block_holding(&peer.part, peer.part.base.root);
    peer.on_device = allocate(found->block_count * sizeof *peer.on_device);
    peer.patched = allocate(found->bytes);
    for (size_t i = 0; i < found->link_count; i++) {
        const char *target = NULL;
        memcpy(&target, found->links[i], sizeof target);
        peer.targets[i] = block_holding(&peer.part, target);
    }
    const steps series = {change_host, copy_each_object, check_and_release};
    record(self->load->name, "per_object", median_time(series, &peer) * peer.part.factor);
    free(peer.patched);
    free(peer.on_device);
    free(peer.targets);
}
