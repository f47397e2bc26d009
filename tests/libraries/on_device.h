/* What the simulated kernels of these tests share. */
#ifndef FERRY_TESTS_LIBRARIES_ON_DEVICE_H
#define FERRY_TESTS_LIBRARIES_ON_DEVICE_H

#include "support/check.h"

#include <ferry/sim.h>

/* A simulated kernel could read through a host pointer that was left behind, so it has to ask. */
#define CHECK_ON_DEVICE(pointer) CHECK(ferry_sim_owns(pointer))
#define CHECK_NULL_OR_ON_DEVICE(pointer) CHECK((pointer) == NULL || ferry_sim_owns(pointer))

#endif
