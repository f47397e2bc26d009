/* The peer that installs as a package: OpenACC's manual deep copy, through GCC's libgomp. It is
 * loaded at run time, so the build needs neither it nor GCC. Its plugin adopts the thread's current
 * CUDA context, so the benchmark's own kernel can check the copy. */
#include "base/figures.h"
#include "base/support.h"
#include "device/device.h"
#include "sections/sample.h"
#include "sections/sections.h"

#include <dlfcn.h>

#define ACC_DEVICE_NVIDIA 5 /* as in GCC's openacc.h */

static struct {
    int (*get_num_devices)(int type);
    void (*init)(int type);
    int (*get_device_type)(void);
    void *(*copyin)(void *host, size_t size);
    void (*attach)(void **pointer);
    void *(*deviceptr)(void *host);
    void (*delete_finalize)(void *host, size_t size);
} acc;

static bool look_up(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

#define LOOK_UP(library, name) look_up(library, "acc_" #name, &acc.name)

/* Gives what is missing, or NULL. */
static const char *start_openacc(void) {
    if (strcmp(device_backend(), "cuda") != 0) {
        return "it needs a GPU";
    }
    void *library = dlopen("libgomp.so.1", RTLD_NOW);
    if (!library || !LOOK_UP(library, get_num_devices) || !LOOK_UP(library, init) ||
        !LOOK_UP(library, get_device_type) || !LOOK_UP(library, copyin) ||
        !LOOK_UP(library, attach) || !LOOK_UP(library, deviceptr) ||
        !LOOK_UP(library, delete_finalize)) {
        return "it needs libgomp of GCC 10 or later";
    }
    if (acc.get_num_devices(ACC_DEVICE_NVIDIA) < 1) {
        return "libgomp finds no GPU; it needs the package libgomp-plugin-nvptx1";
    }
    acc.init(ACC_DEVICE_NVIDIA);
    return NULL;
}

static void copy_in_and_attach(void *state) {
    sample *part = state;
    for (size_t i = 0; i < part->found.block_count; i++) {
        acc.copyin(part->found.blocks[i].start, part->found.blocks[i].size);
    }
    for (size_t i = 0; i < part->found.link_count; i++) {
        acc.attach((void **)(void *)part->found.links[i]);
    }
    part->base.device_root = acc.deviceptr(part->base.root);
    device_wait();
}

static void check_and_delete(void *state, bool checked) {
    const sample *part = state;
    /* On its fallback, the host, libgomp would copy nothing and be very fast. */
    if (acc.get_device_type() != ACC_DEVICE_NVIDIA || part->base.device_root == part->base.root) {
        fail("OpenACC did not use the GPU");
    }
    check_device(state, checked);
    for (size_t i = 0; i < part->found.block_count; i++) {
        acc.delete_finalize(part->found.blocks[i].start, part->found.blocks[i].size);
    }
}

void measure_openacc(trial *self) {
    const char *missing = start_openacc();
    if (missing) {
        remark(self->load->name, "openacc", "skipped: %s", missing);
        return;
    }
    sample part = *sample_of(self);
    const steps series = {change_host, copy_in_and_attach, check_and_delete};
    record(self->load->name, "openacc", median_time(series, &part) * part.factor);
}
