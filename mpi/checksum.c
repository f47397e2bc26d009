#include "checksum.h"

#include <string.h>

/* Independent lanes hide the latency of the multiplication. */
enum { LANES = 8, BLOCK_SIZE = LANES * sizeof(uint64_t) };

/* 2^64 divided by the golden ratio, made odd. */
static const uint64_t multiplier = 0x9e3779b97f4a7c15U;

/* One-to-one in each argument, so no later step can hide a change in one word. */
static inline uint64_t absorb(uint64_t state, uint64_t word) {
    const uint64_t product = (state ^ word) * multiplier;
    return product ^ (product >> 29U);
}

static inline void absorb_block(uint64_t lanes[LANES], const unsigned char *block) {
#pragma GCC unroll 8
    for (size_t i = 0; i < LANES; i++) {
        uint64_t word = 0;
        memcpy(&word, block + i * sizeof word, sizeof word);
        lanes[i] = absorb(lanes[i], word);
    }
}

uint64_t ferry_mpi_checksum(uint64_t before, const void *bytes, size_t size) {
    const unsigned char *start = bytes;
    const size_t whole = size - size % BLOCK_SIZE;
    uint64_t lanes[LANES];
    for (size_t i = 0; i < LANES; i++) {
        lanes[i] = multiplier * (i + 1);
    }
    for (size_t offset = 0; offset < whole; offset += BLOCK_SIZE) {
        absorb_block(lanes, start + offset);
    }
    unsigned char rest[BLOCK_SIZE] = {0};
    memcpy(rest, start + whole, size - whole);
    absorb_block(lanes, rest);

    uint64_t sum = absorb(before, size);
    for (size_t i = 0; i < LANES; i++) {
        sum = absorb(sum, lanes[i]);
    }
    return sum;
}
