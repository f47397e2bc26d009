// A time-step loop on a tree of events. Kernels insert events, and the host takes out the earliest.
#include <ferry/heap.h>
#include <stdlib.h>

enum { STEPS = 10, THREADS = 256 };

struct Event {
    int time;
    Event *earlier, *later;
};

FERRY_DESCRIBE(Event, self) {
    FERRY_OBJECT(Event, self->earlier);
    FERRY_OBJECT(Event, self->later);
}

struct Queue {
    Event *root; // it moves, so it lives in a struct
};

FERRY_DESCRIBE(Queue, self) {
    FERRY_OBJECT(Event, self->root);
}

// Links the event in if the place is free. Otherwise gives the event that is there.
__device__ volatile Event *claim(Event *volatile *place, Event *event) {
    return (Event *)atomicCAS((unsigned long long *)place, 0, (unsigned long long)event);
}

__global__ void schedule(Queue *queue, ferry_heap heap, int now) {
    Event *event = (Event *)ferry_heap_alloc(heap, sizeof(Event));
    *event = {now + STEPS * (int)(threadIdx.x * 167 % THREADS), NULL, NULL};
    __threadfence(); // complete before any other thread can find it
    volatile Event *other = claim(&queue->root, event);
    while (other) {
        other = claim(event->time < other->time ? &other->earlier : &other->later, event);
    }
}

static int take_earliest(Queue *queue) {
    Event **place = &queue->root;
    while ((*place)->earlier) {
        place = &(*place)->earlier;
    }
    const Event event = **place;
    free(*place);
    *place = event.later;
    return event.time;
}

int main() {
    Queue queue = {NULL};
    ferry_copy *copy;
    ferry_heap heap;
    FERRY_MUST(FERRY_UPLOAD(&copy, Queue, &queue, 1, NULL));
    FERRY_MUST(ferry_heap_create(&heap, THREADS * 2 * sizeof(Event), NULL));

    int now = 0, on_time = 0;
    for (; now < STEPS; now++) {
        schedule<<<1, THREADS>>>(FERRY_DEVICE(copy, &queue), heap, now);
        FERRY_MUST(ferry_pull(copy, 0)); // the new events arrive in blocks from malloc
        on_time += take_earliest(&queue) == now;
        FERRY_MUST(ferry_push(copy, 0)); // they move from the heap into the copy
        FERRY_MUST(ferry_heap_reset(heap));
    }
    ferry_heap_destroy(heap);
    ferry_free(copy);

    for (; queue.root; now++) {
        on_time += take_earliest(&queue) == now;
    }
    printf("%d of %d events on time\n", on_time, now);
    return on_time == STEPS * THREADS && now == on_time ? 0 : 1;
}
