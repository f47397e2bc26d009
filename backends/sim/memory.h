/* The simulated memory as all threads share it. */
#ifndef FERRY_SIM_MEMORY_H
#define FERRY_SIM_MEMORY_H

#include "blocks.h"

#include <stddef.h>

/* Allocates a block as ferry_sim_add_block does, and fills it with junk. */
bool ferry_sim_allocate(ferry_sim_block *block);

/* Does nothing unless a live block of this owner starts at the address. */
void ferry_sim_release(int owner, uint64_t address);

/* Host memory for a stage, aligned to this and full of junk, or NULL. A forked child abandons its
 * parent's stages, so they stay on a list, where leak checkers find them. */
enum { FERRY_SIM_STAGE_ALIGNMENT = 256 };
void *ferry_sim_allocate_stage(size_t size);
void ferry_sim_release_stage(void *bytes);

/* Between these two, no block comes or goes, and ferry_sim_find_block may be called. */
void ferry_sim_begin_reading(void);
void ferry_sim_end_reading(void);

/* Never 0. It changes in a forked child, which has none of its parent's memory. */
uint64_t ferry_sim_epoch(void);

#endif
