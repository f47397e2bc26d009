/* The move kernel's source on the host. Each source ends where its block ends, so a sanitizer sees
 * any read past a move, and any access that is not aligned. */
#include "cuda/move_kernel.h"
#include "support/check.h"

static void run(ferry_move move, uint32_t team_shift, uint32_t zero) {
    const move_job job = {&move, 1, team_shift, zero};
    for (uint64_t thread = 0; thread < (2U << team_shift); thread++) {
        move_as_thread(&job, thread);
    }
}

static void check_move(size_t to_offset, size_t from_offset, size_t size, uint32_t team_shift) {
    _Alignas(16) unsigned char target[96] = {0};
    unsigned char expected[sizeof target] = {0};
    unsigned char *source = NEW(unsigned char, from_offset + size);
    for (size_t i = 0; i < from_offset + size; i++) {
        source[i] = (unsigned char)(i + 1);
    }
    const ferry_move move = {(uintptr_t)target + to_offset, (uintptr_t)source + from_offset, size,
                             0};
    run(move, team_shift, 0);
    memcpy(expected + to_offset, source + from_offset, size);
    CHECK(memcmp(target, expected, sizeof target) == 0);

    memset(target, 1, sizeof target);
    run(move, team_shift, 1);
    memset(expected, 1, sizeof expected);
    memset(expected + to_offset, 0, size);
    CHECK(memcmp(target, expected, sizeof target) == 0);
    free(source);
}

static void every_alignment_and_size(void) {
    for (size_t offsets = 0; offsets < 256; offsets++) {
        for (size_t size = 1; size <= 70; size++) {
            check_move(offsets / 16, offsets % 16, size, 0);
            check_move(offsets / 16, offsets % 16, size, 2);
        }
    }
}

static void a_string_is_read_no_further_than_its_end(void) {
    char target[] = "........";
    char *source = NEW(char, 4);
    memset(source, 'a', 3);
    run((ferry_move){(uintptr_t)target, (uintptr_t)source, 8,
                     FERRY_MOVE_BY_KERNEL | FERRY_MOVE_STRING},
        3, 0);
    CHECK(memcmp(target, "aaa\0....", sizeof target) == 0);
    free(source);
}

TEST_MAIN(TEST_CASE(every_alignment_and_size), TEST_CASE(a_string_is_read_no_further_than_its_end))
