/* The allocations of the simulated devices and of their kernels' heap. The caller locks. */
#ifndef FERRY_SIM_BLOCKS_H
#define FERRY_SIM_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

/* In place of an ordinal: the heap of ferry_sim_malloc, which all devices share. */
enum { FERRY_SIM_HEAP = -1 };

typedef struct ferry_sim_block {
    uint64_t address;
    uint64_t size;
    unsigned char *back_door;
    int owner;      /* a device's ordinal, or FERRY_SIM_HEAP */
    uint64_t stamp; /* kept for a device's blocks */
} ferry_sim_block;

/* Fills in a block whose `size` (not 0), `owner` and `stamp` are set. */
bool ferry_sim_add_block(ferry_sim_block *block);

/* Finds the live block that holds the address. */
bool ferry_sim_find_block(uint64_t address, ferry_sim_block *block);

/* Fills a live block with junk and frees it. */
void ferry_sim_remove_block(const ferry_sim_block *block);

/* In a forked child: forgets the parent's blocks. */
void ferry_sim_disown_blocks(void);

#endif
