#include "base/gate.h"

#include <sched.h>

bool ferry_gate_enter(ferry_gate *gate, unsigned *lane) {
    *lane = (unsigned)sched_getcpu() % FERRY_GATE_LANES;
    gate->lanes[*lane].readers++;
    if (gate->is_closed) {
        ferry_gate_leave(gate, *lane);
        return false;
    }
    return true;
}

void ferry_gate_leave(ferry_gate *gate, unsigned lane) {
    gate->lanes[lane].readers--;
}

void ferry_gate_close(ferry_gate *gate) {
    gate->is_closed = true;
    for (unsigned lane = 0; lane < FERRY_GATE_LANES; lane++) {
        while (gate->lanes[lane].readers != 0) {
            (void)sched_yield();
        }
    }
}

void ferry_gate_open(ferry_gate *gate) {
    gate->is_closed = false;
}
