/* Makes the host's allocations and thread starts fail, and counts what is allocated. */
#ifndef FERRY_TESTS_HOST_FAULTS_H
#define FERRY_TESTS_HOST_FAULTS_H

#include <stdbool.h>
#include <stddef.h>

/* The n-th from now fails, on whichever thread; with n = 0, none does. */
void fail_allocation(size_t n);
void fail_thread_start(size_t n);
bool host_fault_has_struck(void);

/* While this is set, no thread starts, and that counts as no fault. */
void forbid_threads(bool forbidden);

/* An allocation hook of which only every few hundredth call can fail. */
void *allocate_mostly_spared(size_t size, size_t alignment, void *user);

size_t live_blocks(void);
size_t mapped_bytes(void);

#endif
