/* ferry_heap, and pulls of what kernels allocated from one. */
#include "fixtures.h"

#include <ferry/heap.h>

typedef struct request {
    ferry_heap heap;
    size_t size;
    void *block;
} request;

static void allocate_kernel(void *argument) {
    request *wish = argument;
    wish->block = ferry_heap_alloc(wish->heap, wish->size);
}

static void *allocated_from(ferry_heap heap, size_t size) {
    request wish = {heap, size, NULL};
    CHECK_OK(ferry_sim_launch(allocate_kernel, &wish));
    return wish.block;
}

static ferry_heap make_heap(size_t size) {
    ferry_heap heap;
    CHECK_OK(ferry_heap_create(&heap, size, NULL));
    return heap;
}

static void blocks_are_aligned_and_apart_until_the_heap_is_full(void) {
    const ferry_heap heap = make_heap(64);
    const char *first = allocated_from(heap, 1);
    const char *second = allocated_from(heap, 17);
    CHECK(ferry_sim_owns(first) && (uintptr_t)first % 16 == 0 && (uintptr_t)second % 16 == 0);
    CHECK(second > first);
    CHECK(allocated_from(heap, 17) == NULL && allocated_from(heap, SIZE_MAX) == NULL);
    CHECK(allocated_from(heap, 16) != NULL && allocated_from(heap, 1) == NULL);
    CHECK_OK(ferry_heap_reset(heap));
    CHECK(allocated_from(heap, 64) == first);
    ferry_heap_destroy(heap);
    CHECK(!ferry_sim_owns(first));
}

static void a_heap_that_does_not_fit_is_refused(void) {
    ferry_heap heap;
    CHECK(ferry_heap_create(&heap, (size_t)1 << 60, NULL) == FERRY_E_DEVICE_MEMORY);
    ferry_heap_destroy(heap);
    CHECK(ferry_heap_create(&heap, SIZE_MAX, NULL) != FERRY_OK);
    CHECK(ferry_heap_create(NULL, 64, NULL) == FERRY_E_ARGUMENT);
}

/* Has the device fill the span with `count` times that number, and pulls. */
static void fill_from(ferry_heap heap, ferry_copy *copy, Span *span, int count) {
    int *values = allocated_from(heap, (size_t)count * sizeof *values);
    for (int i = 0; i < count; i++) {
        POKE(values[i], count);
    }
    to_device(FERRY_DEVICE(copy, span), &(Span){count, values}, sizeof *span);
    CHECK_OK(ferry_pull(copy, 0));
}

static void arrays_of_other_sizes_at_one_address_get_host_arrays_of_their_own(void) {
    const int counts[3] = {10, 5, 20};
    int *arrays[3];
    const ferry_heap heap = make_heap(1024);
    Span span = {0, NULL};
    ferry_copy *copy = UPLOADED(Span, &span);
    for (size_t step = 0; step < 3; step++) {
        CHECK_OK(ferry_heap_reset(heap));
        fill_from(heap, copy, &span, counts[step]);
        arrays[step] = span.values;
    }
    ferry_free(copy);
    ferry_heap_destroy(heap);
    for (size_t step = 0; step < 3; step++) {
        for (int i = 0; i < counts[step]; i++) {
            CHECK(arrays[step][i] == counts[step]);
        }
        free(arrays[step]);
    }
}

static void a_push_after_the_heap_is_gone_gives_kernels_the_memory_of_the_copy(void) {
    const ferry_heap heap = make_heap(1024);
    Span span = {0, NULL};
    ferry_copy *copy = UPLOADED(Span, &span);
    fill_from(heap, copy, &span, 4);
    ferry_heap_destroy(heap);
    CHECK_OK(ferry_push(copy, 0));
    CHECK(TRANSLATED(copy, span.values) && PEEK(GET(copy, span.values)[3]) == 4);
    ferry_free(copy);
    free(span.values);
}

static void one_structure_may_mix_a_copy_a_heap_and_malloc(void) {
    const ferry_heap heap = make_heap(1024);
    Node last = {NULL, 3};
    ferry_copy *copy = UPLOADED(Node, &last);
    Node *middle = born_on_device(&(Node){FERRY_DEVICE(copy, &last), 2}, sizeof(Node));
    Node *first = allocated_from(heap, sizeof *first);
    Node *host = NULL;
    to_device(first, &(Node){middle, 1}, sizeof *first);
    CHECK_OK(FERRY_DOWNLOAD(&host, Node, first, 1, NULL));
    CHECK(host->key == 1 && host->next->key == 2 && host->next->next->key == 3);
    CHECK_OK(FERRY_DESTROY(Node, host, 1, NULL));
    ferry_sim_free(middle);
    ferry_free(copy);
    ferry_heap_destroy(heap);
}

TEST_MAIN(TEST_CASE(blocks_are_aligned_and_apart_until_the_heap_is_full),
          TEST_CASE(a_heap_that_does_not_fit_is_refused),
          TEST_CASE(arrays_of_other_sizes_at_one_address_get_host_arrays_of_their_own),
          TEST_CASE(a_push_after_the_heap_is_gone_gives_kernels_the_memory_of_the_copy),
          TEST_CASE(one_structure_may_mix_a_copy_a_heap_and_malloc))
