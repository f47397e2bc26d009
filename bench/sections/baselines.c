/* Link and hand, and how fast a kernel is on hand's layout and on ferry's. */
#include "base/figures.h"
#include "device/device.h"
#include "sections/sections.h"

typedef struct by_hand {
    trial base;
    arena flat;
    void (*flatten)(const void *root, arena *flat);
} by_hand;

/* Page-locking is slow, so a process keeps the buffers of its one workload. */
static by_hand with_buffers(const trial *self) {
    static arena buffers;
    if (!buffers.host) {
        const size_t size = self->counts.bytes + self->counts.block_count * ARENA_MAX_ALIGNMENT;
        buffers.host = memset(device_allocate_pinned(size), 1, size);
        buffers.device = device_allocate(size);
    }
    by_hand hand = {*self, buffers, self->load->flatten};
    hand.base.device_root = buffers.device;
    return hand;
}

static void send_payload(void *state) {
    const by_hand *hand = state;
    device_send(hand->flat.device, hand->flat.host, hand->base.counts.bytes);
}

static void fetch_payload(void *state) {
    const by_hand *hand = state;
    device_fetch(hand->flat.host, hand->flat.device, hand->base.counts.bytes);
}

void record_link(const trial *self, const char *up, const char *down) {
    by_hand hand = with_buffers(self);
    record(self->load->name, up, median_time((steps){.run = send_payload}, &hand));
    record(self->load->name, down, median_time((steps){.run = fetch_payload}, &hand));
}

void measure_link(trial *self) {
    record_link(self, "link_up", "link_down");
}

static void flatten_and_send(void *state) {
    by_hand *hand = state;
    hand->flat.used = 0;
    hand->flatten(hand->base.root, &hand->flat);
    device_send(hand->flat.device, hand->flat.host, hand->flat.used);
}

void measure_hand(trial *self) {
    const steps series = {change_host, flatten_and_send, check_device};
    by_hand hand = with_buffers(self);
    record(self->load->name, "hand", median_time(series, &hand));
    hand.flatten = self->load->flatten_recursively;
    if (hand.flatten) {
        record(self->load->name, "recursive_hand", median_time(series, &hand));
    }
}

static void traverse(void *state) {
    check_device(state, true);
}

void measure_traversal(trial *self) {
    const steps series = {.run = traverse};
    self->expected = visit_on_host(self, false);
    upload(self);
    record(self->load->name, "kernel_on_ferry", median_time(series, self));
    free_copy(self);

    by_hand hand = with_buffers(self);
    flatten_and_send(&hand);
    record(self->load->name, "kernel_on_hand", median_time(series, &hand));
}
