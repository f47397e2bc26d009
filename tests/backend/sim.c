/* The simulated device is as hostile as it claims, and holds up under load. */
#include "rig.h"
#include "support/mappings.h"

#include <ferry/sim.h>
#include <pthread.h>

static int owns(uint64_t address) {
    return ferry_sim_owns((const void *)(uintptr_t)address);
}

static void read_first_byte(void *argument) {
    uint64_t *address = argument;
    *address = *(const unsigned char *)(uintptr_t)*address;
}

static uint64_t byte_on_device(uint64_t address) {
    CHECK_OK(ferry_sim_launch(read_first_byte, &address));
    return address;
}

static void memory_is_junk_before_and_after(void) {
    rig r = rig_open(&ferry_sim_backend, 0);
    const uint64_t address = rig_allocate(&r, 100);
    const uint64_t junk = byte_on_device(address);
    CHECK(junk != 0 && r.stage.bytes[0] == junk && r.stage.bytes[RIG_BYTES - 1] == junk);
    CHECK(owns(address) && owns(address + 99) && !owns(address + 100) && !owns(address - 1));
    r.stage.bytes[0] = 0;
    CHECK_OK(rig_send(&r, address, 1));
    CHECK(byte_on_device(address) == 0 && is_mapped_unreadable(address));
    rig_release(&r, address);
    CHECK(!owns(address) && byte_on_device(address) == junk);
    CHECK(rig_locate(&r, address).kind == FERRY_REGION_INVALID);
    rig_close(&r);
}

static void moves_happen_at_finish(void) {
    rig r = rig_open(&ferry_sim_backend, 0);
    const uint64_t address = rig_allocate(&r, 1);
    r.stage.moves[0] = (ferry_move){address, 0, 1, 0};
    CHECK_OK(r.backend->start(r.device, &r.stage, FERRY_MOVE_ZERO, 1));
    CHECK(byte_on_device(address) != 0);
    CHECK(r.backend->start(r.device, &r.stage, FERRY_MOVE_ZERO, 1) == FERRY_E_DEVICE);
    CHECK_OK(r.backend->finish(r.device, &r.stage));
    CHECK(byte_on_device(address) == 0);
    rig_close(&r);
}

static void check_refused(ferry_status status, const char *reason) {
    CHECK(status == FERRY_E_DEVICE);
    CHECK_SAYS(reason);
}

static void wrong_moves_are_refused(void) {
    rig r = rig_open(&ferry_sim_backend, 0);
    uint64_t address = 0;
    CHECK_OK(r.backend->allocate(r.device, NULL, 100, &address));
    check_refused(rig_send(&r, address, 100), "did not wait");
    CHECK_OK(r.backend->wait(r.device, NULL));
    CHECK_OK(rig_send(&r, address, 100));
    check_refused(rig_send(&r, address + 1, 100), "runs off");
    check_refused(rig_send(&r, address, 0), "empty");
    check_refused(rig_fetch(&r, address, 1, FERRY_MOVE_STRING), "flags");
    check_refused(rig_fetch(&r, address, 101, FERRY_MOVE_BY_KERNEL | FERRY_MOVE_STRING),
                  "runs off");
    check_refused(rig_move(&r, FERRY_MOVE_UP, (ferry_move){address, (uintptr_t)&r, 1, 0}), "stage");
    const ferry_move past_the_stage = {rig_host(&r, RIG_BYTES - 1), address, 2, 0};
    check_refused(rig_move(&r, FERRY_MOVE_DOWN, past_the_stage), "stage");
    const ferry_move onto_itself = {address + 1, address, 2, 0};
    check_refused(rig_move(&r, FERRY_MOVE_ACROSS, onto_itself), "overlaps");
    rig_release(&r, address);
    check_refused(rig_send(&r, address, 1), "no live allocation");
    CHECK(ferry_sim_launch(NULL, NULL) == FERRY_E_ARGUMENT);
    rig_close(&r);
}

static void devices_are_distinct(void) {
    rig first = rig_open(&ferry_sim_backend, 0);
    rig last = rig_open(&ferry_sim_backend, 7);
    const uint64_t address = rig_allocate(&last, 8);
    CHECK_OK(rig_send(&last, address, 8));
    check_refused(rig_send(&first, address, 8), "this device");
    CHECK(rig_locate(&first, address).kind == FERRY_REGION_INVALID);
    rig_close(&last);
    rig_close(&first);
}

static void the_kernels_heap_is_opaque(void) {
    rig r = rig_open(&ferry_sim_backend, 0);
    for (size_t size = 1; size < 100000; size = size * 3 + 1) {
        char *block = ferry_sim_malloc(size);
        const uint64_t address = (uintptr_t)block;
        const ferry_region region = rig_locate(&r, address + size - 1);
        CHECK(address % 16 == 0 && !owns(address + size));
        CHECK(region.kind == FERRY_REGION_OPAQUE && region.start == address && region.size == size);
        check_refused(rig_fetch(&r, address, size, 0), "heap");
        CHECK_OK(rig_fetch(&r, address, size, FERRY_MOVE_BY_KERNEL));
        ferry_sim_free(block + 1);
        CHECK(owns(address));
        ferry_sim_free(block);
        CHECK(!owns(address));
    }
    ferry_sim_free(NULL);
    CHECK(ferry_sim_malloc(SIZE_MAX) == NULL);
    rig_close(&r);
}

/* Frees and allocates blocks of many sizes, each filled with its own mark. */
static void churn(void *argument) {
    enum { BLOCKS = 500, ROUNDS = 20000 };
    unsigned char *blocks[BLOCKS] = {NULL};
    size_t sizes[BLOCKS] = {0};
    size_t state = *(const size_t *)argument;
    for (size_t round = 0; round < ROUNDS + BLOCKS; round++) {
        state = state * 2862933555777941757U + 3037000493U;
        const size_t i = round < ROUNDS ? (state >> 40) % BLOCKS : round - ROUNDS;
        const unsigned char mark = (unsigned char)i;
        CHECK(blocks[i] == NULL || (blocks[i][0] == mark && blocks[i][sizes[i] - 1] == mark));
        ferry_sim_free(blocks[i]);
        if (round < ROUNDS) {
            sizes[i] = 1 + (state >> 20) % (round % 16 == 0 ? 30000 : 200);
            blocks[i] = ferry_sim_malloc(sizes[i]);
            CHECK(ferry_sim_owns(blocks[i]));
            memset(blocks[i], mark, sizes[i]);
        }
    }
}

static void *launch_churn(void *seed) {
    CHECK_OK(ferry_sim_launch(churn, seed));
    return NULL;
}

static void launches_run_side_by_side(void) {
    size_t seeds[] = {1, 2, 3};
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++) {
        CHECK(pthread_create(&threads[i], NULL, launch_churn, &seeds[i]) == 0);
    }
    for (size_t i = 0; i < 3; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
    CHECK(is_mapped_unreadable((uintptr_t)ferry_sim_malloc(0)));
}

static void freed_memory_is_used_again(void) {
    rig r = rig_open(&ferry_sim_backend, 0);
    const uint64_t first = rig_allocate(&r, 1);
    rig_release(&r, first);
    for (uint64_t size = 1; size < 20000; size++) {
        const uint64_t address = rig_allocate(&r, size);
        CHECK(address == first);
        rig_release(&r, address);
    }
    const uint64_t large = rig_allocate(&r, 65 << 20);
    rig_release(&r, large);
    CHECK(!is_mapped_unreadable(large + (32 << 20)));
    rig_close(&r);
}

static rig parent;
static uint64_t parents_block;

static void use_the_device_in_a_child(void) {
    rig r = rig_open(&ferry_sim_backend, 0);
    CHECK(r.epoch != parent.epoch && !owns(parents_block));
    check_refused(rig_send(&r, parents_block, 1), "no live allocation");
    rig_release(&r, parents_block);
    const uint64_t address = rig_allocate(&r, 1);
    r.stage.bytes[0] = 2;
    CHECK_OK(rig_send(&r, address, 1));
    CHECK(address != parents_block && byte_on_device(address) == 2);
    rig_close(&r);
}

static void a_child_has_its_own_memory(void) {
    parent = rig_open(&ferry_sim_backend, 0);
    parents_block = rig_allocate(&parent, 1);
    parent.stage.bytes[0] = 1;
    CHECK_OK(rig_send(&parent, parents_block, 1));
    CHECK(run_in_child(use_the_device_in_a_child) == 0);
    CHECK(byte_on_device(parents_block) == 1);
    rig_close(&parent);
}

TEST_MAIN(TEST_CASE(memory_is_junk_before_and_after), TEST_CASE(moves_happen_at_finish),
          TEST_CASE(wrong_moves_are_refused), TEST_CASE(devices_are_distinct),
          TEST_CASE(the_kernels_heap_is_opaque), TEST_CASE(launches_run_side_by_side),
          TEST_CASE(freed_memory_is_used_again), TEST_CASE(a_child_has_its_own_memory))
