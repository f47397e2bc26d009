/* Which walk ferry chooses by itself, and what works on the copy afterwards. */
#include "builder.h"
#include "compare.h"
#include "support/capture.h"

#include <pthread.h>
#include <sys/mman.h>

enum { LARGE = 40000, BUILDERS = 3 };

/* On one thread, kernels pay from the smallest size on. */
static ferry_copy *upload_saying(Node *root, const char *words) {
    ferry_options options = device_options(1);
    ferry_copy *copy = NULL;
    capture log;
    begin_capture(&log);
    const ferry_status status = ferry_upload(&copy, node_type(), root, 1, &options);
    CHECK(strstr(end_capture(&log), words) != NULL && status == FERRY_OK);
    CHECK(kernel_walks(copy) == (strstr(words, "kernel walk") != NULL));
    check_device_bytes(copy, false);
    ferry_context_destroy(options.context);
    return copy;
}

/* A tree whose nodes are `stride` nodes apart, or with a fan-out of 1 a list. */
static Node *link_nodes(size_t count, size_t stride, size_t fan_out) {
    Node *nodes = mmap(NULL, count * stride * sizeof(Node), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(nodes != MAP_FAILED);
    for (size_t i = 1; i < count; i++) {
        nodes[(i - 1) / fan_out * stride].child[(i - 1) % fan_out] = &nodes[i * stride];
    }
    return nodes;
}

static void the_host_keeps_what_it_does_sooner(void) {
    ferry_free(upload_saying(link_nodes(1, 1, 2), "host walk: the structure is small"));
    ferry_free(upload_saying(link_nodes(2000, 1, 2), "host walk: the structure is small"));
    ferry_free(upload_saying(link_nodes(LARGE, 1, 1), "host walk: the structure has a long chain"));
    ferry_free(upload_saying(link_nodes(LARGE / 2, 16, 2), "host walk: the heap is sparse"));
    ferry_free(upload_saying(link_nodes(LARGE, 2, 2), "kernel walk"));
}

static void a_chain_that_the_sample_misses_ends_the_attempt(void) {
    Node *nodes = link_nodes(LARGE, 1, 2);
    nodes[LARGE - 77].child[0] = link_nodes(2000, 1, 1);
    ferry_free(upload_saying(nodes, "host walk: the structure has a long chain"));
}

/* The tree outgrows the first log, and lies where no sample has been. */
static void a_part_that_the_sample_misses_is_found(void) {
    Node *nodes = link_nodes(LARGE, 1, 2);
    nodes[LARGE - 77].child[0] = link_nodes(4 * LARGE, 1, 2);
    ferry_free(upload_saying(nodes, "kernel walk"));
}

/* The array starts in one tract, and ends beyond its margin. */
static void an_array_beyond_a_tract_is_found(void) {
    static Odd odds[3000];
    const size_t size = 20 << 20;
    char *bytes = NEW(char, size);
    ferry_options options = device_options(2);
    ferry_copy *copy = NULL;
    ferry_prefers_kernels = true;
    odds[0] = (Odd){.count = 1, .pointer = bytes};
    odds[1234] = (Odd){.count = 2 << 20, .pointer = bytes + (15 << 20)};
    bytes[(17 << 20) - 1] = 9;
    CHECK_OK(ferry_upload(&copy, odd_type(), odds, 3000, &options));
    CHECK(kernel_walks(copy) == 1);
    check_device_bytes(copy, true);
    ferry_free(copy);
    ferry_context_destroy(options.context);
    free(bytes);
}

static void *build_subtree(void *unused) {
    (void)unused;
    return build_tree(LARGE / 2, 0);
}

static void heaps_of_several_threads(void) {
    pthread_t threads[BUILDERS];
    Node top[2] = {{{&top[1]}, NULL, 0}};
    Node **links[BUILDERS] = {&top[0].child[1], &top[1].child[0], &top[1].child[1]};
    for (int i = 0; i < BUILDERS; i++) {
        CHECK(pthread_create(&threads[i], NULL, build_subtree, NULL) == 0);
    }
    for (int i = 0; i < BUILDERS; i++) {
        CHECK(pthread_join(threads[i], (void **)links[i]) == 0);
    }
    ferry_free(upload_saying(top, "kernel walk"));
    for (int i = 0; i < BUILDERS; i++) {
        free_tree(*links[i]);
    }
}

static size_t unlinked_bytes;

static void count_unlinked(void *host, size_t size, void *user) {
    (void)host;
    (void)user;
    unlinked_bytes += size;
}

static ferry_copy *upload_by_kernels(Node *root, ferry_options *options) {
    ferry_copy *copy = NULL;
    ferry_prefers_kernels = true;
    CHECK_OK(ferry_upload(&copy, node_type(), root, 1, options));
    CHECK(kernel_walks(copy) == 1);
    return copy;
}

static void a_pull_follows_links(void) {
    Node *nodes = link_nodes(15, 2, 2);
    ferry_options options = device_options(2);
    options.unlinked = count_unlinked;
    ferry_copy *copy = upload_by_kernels(nodes, &options);
    link_on_device(copy, &nodes->child[0], &nodes[4]);
    link_on_device(copy, &nodes->child[1], &nodes[2]);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(nodes->child[0] == &nodes[4] && kernel_walks(copy) == 2 && unlinked_bytes == 0);
    link_on_device(copy, &nodes->child[0], NULL);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(nodes->child[0] == NULL && kernel_walks(copy) == 3 && copy->counters.host_walks == 0);
    CHECK(unlinked_bytes == 7 * sizeof(Node) && FERRY_DEVICE(copy, &nodes[4]) == NULL);
    check_device_bytes(copy, false);
    ferry_free(copy);
    ferry_context_destroy(options.context);
}

/* Node 0 has two children and node 1 has one, which goes from side to side. */
static void new_links_among_the_same_objects_keep_the_layout(void) {
    Node *nodes = link_nodes(4, 1, 2);
    ferry_options options = device_options(2);
    ferry_copy *copy = upload_by_kernels(nodes, &options);
    for (size_t round = 1; round <= 3; round++) {
        const size_t side = round % 2;
        link_on_device(copy, &nodes[1].child[side], &nodes[3]);
        link_on_device(copy, &nodes[1].child[1 - side], NULL);
        CHECK_OK(ferry_pull(copy, 0));
        CHECK(nodes[1].child[side] == &nodes[3] && nodes[1].child[1 - side] == NULL);
        CHECK(kernel_walks(copy) == 1 + round);
        CHECK(copy->counters.new_zones + copy->counters.shared_zones == 0);
    }
    nodes[1].child[0] = &nodes[2];
    CHECK_OK(ferry_push(copy, 0));
    check_device_bytes(copy, false);
    ferry_free(copy);
    ferry_context_destroy(options.context);
}

static void a_pull_drops_what_a_part_push_unlinked(void) {
    static char text[] = "unlinked";
    Node *nodes = link_nodes(3, 1, 2);
    nodes[1].text = text;
    ferry_options options = device_options(2);
    ferry_copy *copy = upload_by_kernels(nodes, &options);
    nodes[1].text = NULL;
    CHECK_OK(ferry_push_part(copy, node_type(), &nodes[1], 1, 0));
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(kernel_walks(copy) == 2 && FERRY_DEVICE(copy, &text[0]) == NULL);
    ferry_free(copy);
    ferry_context_destroy(options.context);
}

static uint64_t value_on_device(ferry_copy *copy, const Node *node) {
    uint64_t value = 0;
    CHECK_OK(FERRY_VALUE(copy, &node->value, &value));
    return value;
}

static void first_use(ferry_copy *copy, Node *node, ferry_options options, int way) {
    ferry_plan *plan = NULL;
    ferry_copy *on_top = NULL;
    Node above = {{node, NULL}, NULL, 0};
    Node shown = above;
    if (way == 0) {
        CHECK_OK(ferry_push(copy, FERRY_SAME_SHAPE));
    } else if (way == 1) {
        CHECK_OK(ferry_push_range(copy, node, sizeof *node));
    } else if (way == 2) {
        CHECK_OK(ferry_push_part(copy, node_type(), node, 1, 0));
    } else if (way == 3) {
        CHECK_OK(ferry_plan_create(&plan, copy, NULL, 0));
        CHECK_OK(ferry_plan_push(plan, NULL));
        ferry_plan_destroy(plan);
    } else {
        options.base = copy;
        CHECK_OK(ferry_upload(&on_top, node_type(), &above, 1, &options));
        CHECK_OK(FERRY_VALUE(on_top, &above, &shown));
        CHECK(shown.child[0] == FERRY_DEVICE(copy, node) && kernel_walks(on_top) == 0);
        ferry_free(on_top);
        CHECK_OK(ferry_push(copy, 0));
    }
}

static void every_call_builds_a_deferred_layout(void) {
    Node *nodes = link_nodes(15, 2, 2);
    ferry_options options = device_options(2);
    for (int way = 0; way < 5; way++) {
        ferry_copy *copy = upload_by_kernels(nodes, &options);
        nodes[4].value++;
        first_use(copy, &nodes[4], options, way);
        CHECK(value_on_device(copy, &nodes[4]) == nodes[4].value);
        ferry_free(copy);
    }
    ferry_context_destroy(options.context);
}

enum { TEXT_SIZE = 5 };

/* Gives the root. Node `i` has the value `i`, and the text "node". */
static uint64_t build_in_heap(size_t count, size_t fan_out) {
    uint64_t *addresses = NEW(uint64_t, 2 * count);
    batch work = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        batch_allocate(&work, ORDER_MALLOC, &addresses[i], i < count ? sizeof(Node) : TEXT_SIZE);
    }
    batch_run(&work);
    for (size_t i = 0; i < count; i++) {
        Node node = {{NULL, NULL}, (char *)(uintptr_t)addresses[count + i], i};
        for (size_t k = 0; k < fan_out && fan_out * i + k + 1 < count; k++) {
            node.child[k] = (Node *)(uintptr_t)addresses[fan_out * i + k + 1];
        }
        batch_write(&work, addresses[i], &node, sizeof node);
        batch_write(&work, addresses[count + i], "node", TEXT_SIZE);
    }
    batch_run(&work);
    const uint64_t root = addresses[0];
    free(addresses);
    return root;
}

static size_t check_nodes(const Node *node, size_t index, size_t fan_out) {
    size_t count = 0;
    for (; node != NULL; node = node->child[0], index = fan_out * index + 1) {
        CHECK(node->value == index && strcmp(node->text, "node") == 0);
        count += 1 + check_nodes(node->child[1], fan_out * index + 2, fan_out);
    }
    return count;
}

static void download_saying(size_t count, size_t fan_out, const char *words) {
    ferry_options options = device_options(2);
    const void *root = (const void *)(uintptr_t)build_in_heap(count, fan_out);
    Node *clone = NULL;
    capture log;
    begin_capture(&log);
    const ferry_status status = ferry_download((void **)&clone, node_type(), root, 1, &options);
    CHECK(strstr(end_capture(&log), words) != NULL && status == FERRY_OK);
    CHECK(check_nodes(clone, 0, fan_out) == count);
    CHECK_OK(ferry_destroy(node_type(), clone, 1, &options));
    ferry_context_destroy(options.context);
}

static void downloads_gather_a_large_heap(void) {
    download_saying(20, 2, "host walk: little of the structure");
    ferry_prefers_kernels = true;
    download_saying(700, 2, "kernel walk");
    download_saying(700, 1, "kernel walk");
}

static void a_ring_of_small_bases_is_gathered(void) {
    ferry_options options = device_options(1);
    uint64_t addresses[3];
    batch work = {0};
    Odd *clone = NULL;
    for (size_t i = 0; i < 3; i++) {
        batch_allocate(&work, ORDER_MALLOC, &addresses[i], sizeof(Odd));
    }
    batch_run(&work);
    const Odd root = {.oddity = ODD_TAG, .pointer = (void *)(uintptr_t)addresses[1]};
    const Link links[2] = {{{1}, (Tag *)(uintptr_t)addresses[2]}, {{1}, root.pointer}};
    batch_write(&work, addresses[0], &root, sizeof root);
    batch_write(&work, addresses[1], &links[0], sizeof *links);
    batch_write(&work, addresses[2], &links[1], sizeof *links);
    batch_run(&work);
    ferry_prefers_kernels = true;
    capture log;
    begin_capture(&log);
    const ferry_status status =
        ferry_download((void **)&clone, odd_type(), (void *)(uintptr_t)addresses[0], 1, &options);
    CHECK(strstr(end_capture(&log), "kernel walk") != NULL && status == FERRY_OK);
    const Link *second = (const void *)((const Link *)clone->pointer)->next;
    CHECK(second != clone->pointer && second->next == clone->pointer);
    CHECK_OK(ferry_destroy(odd_type(), clone, 1, &options));
    ferry_context_destroy(options.context);
}

static void a_pull_adopts_a_gathered_heap(void) {
    Node *nodes = link_nodes(3, 2, 2);
    ferry_options options = device_options(2);
    ferry_copy *copy = upload_by_kernels(nodes, &options);
    const uint64_t root = build_in_heap(100, 2);
    write_device(copy, FERRY_DEVICE(copy, &nodes[2].child[1]), &root, sizeof root);
    CHECK_OK(ferry_pull(copy, 0));
    CHECK(check_nodes(nodes[2].child[1], 0, 2) == 100 && kernel_walks(copy) == 2);
    CHECK_OK(ferry_push(copy, 0));
    check_device_bytes(copy, false);
    ferry_free(copy);
    free_tree(nodes[2].child[1]);
    ferry_context_destroy(options.context);
}

DEVICE_TEST_MAIN(TEST_CASE(the_host_keeps_what_it_does_sooner),
                 TEST_CASE(a_chain_that_the_sample_misses_ends_the_attempt),
                 TEST_CASE(a_part_that_the_sample_misses_is_found),
                 TEST_CASE(an_array_beyond_a_tract_is_found), TEST_CASE(heaps_of_several_threads),
                 TEST_CASE(a_pull_follows_links), TEST_CASE(a_pull_drops_what_a_part_push_unlinked),
                 TEST_CASE(new_links_among_the_same_objects_keep_the_layout),
                 TEST_CASE(every_call_builds_a_deferred_layout),
                 TEST_CASE(downloads_gather_a_large_heap), TEST_CASE(a_pull_adopts_a_gathered_heap),
                 TEST_CASE(a_ring_of_small_bases_is_gathered))
