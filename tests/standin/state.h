/* What the stand-in's files share. One lock guards it all. */
#ifndef FERRY_TESTS_STANDIN_STATE_H
#define FERRY_TESTS_STANDIN_STATE_H

#include "cuda/driver_api.h"
#include "cuda/move_kernel.h"
#include "standin.h"

typedef enum resource_kind { STREAM, POOL, MODULE, PLAIN, POOLED, PINNED } resource_kind;

/* A queued copy, or a launch if it has threads. */
typedef struct operation {
    struct operation *next;
    ferry_move_kind kind;
    ferry_move move;
    move_job job;
    uint64_t threads;
} operation;

/* A handle is the address of its resource. */
typedef struct resource {
    struct resource *next;
    resource_kind kind;
    int device;
    bool users; /* made by the test, not by the driver's caller */
    bool blocking;
    uint64_t address;
    uint64_t size;
    operation *queued;
} resource;

/* A device and its primary context, whose handle is the address of this. */
typedef struct gpu {
    size_t references;
    bool runtime_holds;
    bool active;
    unsigned long long id;
    cuda_result poison;
} gpu;

extern gpu gpus[STANDIN_DEVICES];
extern standin_counts counts;

/* resources.c */
_Noreturn void misuse(const char *what);
void lock_state(void);
void unlock_state(void);
resource *add_resource(resource_kind kind, int device);
/* NULL if there is not that much. */
resource *add_memory(resource_kind kind, int device, size_t size);
void remove_resource(resource *gone);
void remove_resources_of(int device);
resource *resource_of(const void *handle, resource_kind kind);
resource *memory_at(uint64_t address);

/* calls.c. Each driver function begins with one of the first two, and ends with end_call. */
cuda_result begin_call(const char *name);
/* For one that needs a context, and is unsafe during a capture. */
cuda_result begin_work(const char *name);
cuda_result end_call(cuda_result result);
/* 0 if the stream may be used, and otherwise what the driver says; a use ruins the capture. */
cuda_result capture_state(const void *stream);
cuda_result use_stream(const void *stream);
void ruin_capture(void);

/* contexts.c */
int current_device(void);
bool capture_mode_is_relaxed(void);
void activate(int ordinal);
void offer_contexts(cuda_driver *driver);

/* memory.c and streams.c */
void offer_memory(cuda_driver *driver);
void offer_streams(cuda_driver *driver);

#endif
