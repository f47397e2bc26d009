/* Reading and writing single values on the simulated device, so that a case needs no kernel. */
#ifndef FERRY_TESTS_UNIT_PEEK_H
#define FERRY_TESTS_UNIT_PEEK_H

#include "support/check.h"

#include <ferry/sim.h>

typedef struct byte_move {
    void *to;
    const void *from;
    size_t size;
} byte_move;

static inline void move_bytes_kernel(void *argument) {
    const byte_move *move = argument;
    memcpy(move->to, move->from, move->size);
}

static inline void *from_device(void *host, const void *device, size_t size) {
    byte_move move = {host, device, size};
    CHECK(ferry_sim_owns(device) && ferry_sim_owns((const char *)device + size - 1));
    CHECK_OK(ferry_sim_launch(move_bytes_kernel, &move));
    return host;
}

static inline void to_device(void *device, const void *host, size_t size) {
    byte_move move = {device, host, size};
    CHECK(ferry_sim_owns(device) && ferry_sim_owns((char *)device + size - 1));
    CHECK_OK(ferry_sim_launch(move_bytes_kernel, &move));
}

/* What a kernel gets from malloc and fills with these bytes. */
static inline void *born_on_device(const void *host, size_t size) {
    void *device = ferry_sim_malloc(size);
    to_device(device, host, size);
    return device;
}

#define TYPE_OF(x) __typeof__(((void)0, (x)))

/* `x` is a scalar lvalue in device memory. */
#define PEEK(x) (*(TYPE_OF(x) *)from_device(&(TYPE_OF(x)){0}, &(x), sizeof(TYPE_OF(x))))
#define POKE(x, value) to_device((void *)&(x), &(TYPE_OF(x)){value}, sizeof(TYPE_OF(x)))

/* `x` is a scalar lvalue on the host: these read and write its twin in the copy. */
#define GET(copy, x) PEEK(*FERRY_DEVICE(copy, &(x)))
#define SET(copy, x, value) POKE(*FERRY_DEVICE(copy, &(x)), value)

/* Whether the twin of the host's pointer `p` leads to the twin of its target. */
#define TRANSLATED(copy, p) (GET(copy, p) != NULL && GET(copy, p) == FERRY_DEVICE(copy, p))

#endif
