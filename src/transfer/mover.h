/* Moves a cargo through the staging ring. Each thread packs one stage while its other one travels.
 */
#ifndef FERRY_TRANSFER_MOVER_H
#define FERRY_TRANSFER_MOVER_H

#include "transfer/cargo.h"
#include "transfer/link.h"

/* The caller has waited for the stream. Only a device error stops a cargo half-way up. */
ferry_status ferry_move_cargo(ferry_link *link, ferry_cargo *cargo);

/* Reads device memory that copies can reach into ferry's own host memory, from any thread. */
ferry_status ferry_read_device(ferry_link *link, uint64_t device, uint64_t size, void *host);

#endif
