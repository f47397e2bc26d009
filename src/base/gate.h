/* Lets readers look at data that is seldom replaced, without a cache line that all of them write.
 * Whoever closes the gate holds a lock of its own, which readers that are turned away then take. */
#ifndef FERRY_BASE_GATE_H
#define FERRY_BASE_GATE_H

#include "base/prefetch.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { FERRY_GATE_LANES = 16 };

/* Zero is an open gate. */
typedef struct ferry_gate {
    atomic_bool is_closed;
    struct {
        unsigned char apart[FERRY_CACHE_LINE];
        atomic_uint readers;
    } lanes[FERRY_GATE_LANES];
} ferry_gate;

/* False if the gate is closed. Otherwise the reader leaves by the same lane. */
bool ferry_gate_enter(ferry_gate *gate, unsigned *lane);
void ferry_gate_leave(ferry_gate *gate, unsigned lane);

/* Waits until all readers have left. */
void ferry_gate_close(ferry_gate *gate);
void ferry_gate_open(ferry_gate *gate);

#endif
