/* The stand-in's record of what is live. Device memory comes from the simulated device's allocator,
 * of which this library has its own instance. */
#include "sim/blocks.h"
#include "sim/chunks.h"
#include "state.h"

#include <pthread.h>
#include <stdlib.h>

gpu gpus[STANDIN_DEVICES];
standin_counts counts;

static resource *resources;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

_Noreturn void misuse(const char *what) {
    (void)fprintf(stderr, "stand-in driver: %s\n", what);
    abort();
}

void lock_state(void) {
    (void)pthread_mutex_lock(&lock);
}

void unlock_state(void) {
    (void)pthread_mutex_unlock(&lock);
}

resource *add_resource(resource_kind kind, int device) {
    resource *added = malloc(sizeof *added);
    if (added == NULL) {
        misuse("no memory for a record");
    }
    *added = (resource){.next = resources, .kind = kind, .device = device};
    resources = added;
    return added;
}

static bool is_device_memory(const resource *r) {
    return r->kind == PLAIN || r->kind == POOLED;
}

static uint64_t allocate_on(int device, size_t size) {
    uint64_t available = STANDIN_MEMORY;
    for (const resource *r = resources; r != NULL; r = r->next) {
        available -= is_device_memory(r) && r->device == device ? r->size : 0;
    }
    ferry_sim_block block = {.size = size, .owner = device};
    return size <= available && ferry_sim_add_block(&block) ? block.address : 0;
}

static uint64_t allocate_pinned(size_t size) {
    void *block = NULL;
    return posix_memalign(&block, 256, size) == 0 ? (uintptr_t)block : 0;
}

resource *add_memory(resource_kind kind, int device, size_t size) {
    if (size == 0) {
        misuse("an allocation of no bytes");
    }
    resource *added = add_resource(kind, device);
    added->address = kind == PINNED ? allocate_pinned(size) : allocate_on(device, size);
    if (added->address == 0) {
        remove_resource(added);
        return NULL;
    }
    added->size = size;
    return added;
}

void remove_resource(resource *gone) {
    ferry_sim_block block;
    if (gone->queued != NULL) {
        misuse("a stream was destroyed before anybody waited for it");
    }
    if (gone->kind == PINNED) {
        free((void *)(uintptr_t)gone->address);
    } else if (ferry_sim_find_block(gone->address, &block)) {
        ferry_sim_remove_block(&block);
    }
    resource **link = &resources;
    while (*link != gone) {
        link = &(*link)->next;
    }
    *link = gone->next;
    free(gone);
}

void remove_resources_of(int device) {
    resource *next = NULL;
    for (resource *r = resources; r != NULL; r = next) {
        next = r->next;
        if (r->device == device) {
            remove_resource(r);
        }
    }
}

resource *resource_of(const void *handle, resource_kind kind) {
    for (resource *r = resources; r != NULL; r = r->next) {
        if (r == handle && r->kind == kind && r->device == current_device()) {
            return r;
        }
    }
    misuse("a handle is stale, or belongs to another device");
}

resource *memory_at(uint64_t address) {
    resource *r = resources;
    while (r != NULL && address - r->address >= r->size) {
        r = r->next;
    }
    return r;
}

standin_counts standin_count(void) {
    lock_state();
    standin_counts now = counts;
    for (const resource *r = resources; r != NULL; r = r->next) {
        now.resources += !r->users;
        now.allocations += !r->users && is_device_memory(r);
    }
    for (int i = 0; i < STANDIN_DEVICES; i++) {
        now.references += gpus[i].references - gpus[i].runtime_holds;
    }
    unlock_state();
    return now;
}

int standin_device_of(const void *address) {
    lock_state();
    const resource *r = memory_at((uintptr_t)address);
    const int ordinal = r != NULL && is_device_memory(r) ? r->device : -1;
    unlock_state();
    return ordinal;
}

static void *add_users_memory(resource_kind kind, int device, size_t size) {
    lock_state();
    activate(device);
    resource *added = add_memory(kind, device, size);
    if (added == NULL) {
        misuse("the test ran out of memory");
    }
    added->users = true;
    unlock_state();
    return (void *)(uintptr_t)added->address;
}

void *standin_malloc(int ordinal, size_t size) {
    return add_users_memory(PLAIN, ordinal, size);
}

void *standin_malloc_host(size_t size) {
    return add_users_memory(PINNED, 0, size);
}

void *standin_create_stream(int ordinal, bool blocking) {
    lock_state();
    activate(ordinal);
    resource *stream = add_resource(STREAM, ordinal);
    stream->users = true;
    stream->blocking = blocking;
    unlock_state();
    return stream;
}

void standin_launch(void (*kernel)(void *), void *argument) {
    lock_state();
    if (!ferry_sim_open_launch()) {
        misuse("device memory cannot be opened");
    }
    kernel(argument);
    ferry_sim_close_launch();
    unlock_state();
}

void *standin_kernel_malloc(size_t size) {
    ferry_sim_block block = {.size = size, .owner = FERRY_SIM_HEAP};
    if (!ferry_sim_add_block(&block)) {
        misuse("the kernels' heap is full");
    }
    return (void *)(uintptr_t)block.address;
}
