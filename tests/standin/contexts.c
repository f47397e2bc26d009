/* The stand-in's devices and contexts. Here and in the other files, a call that gives something up
 * does so even when it is made to fail, since its caller has no second way. */
#include "state.h"

enum { DEEPEST_STACK = 8 };

static unsigned long long last_id;
static _Thread_local gpu *selected;
static _Thread_local gpu *pushed[DEEPEST_STACK];
static _Thread_local size_t push_count;
static _Thread_local unsigned capture_mode;

static gpu *gpu_at(int ordinal) {
    if (ordinal < 0 || ordinal >= STANDIN_DEVICES) {
        misuse("there is no such device");
    }
    return &gpus[ordinal];
}

static gpu *current_context(void) {
    return push_count > 0 ? pushed[push_count - 1] : selected;
}

int current_device(void) {
    if (push_count == 0 || !current_context()->active) {
        misuse("a call needs a context, and its thread has pushed no live one");
    }
    return (int)(current_context() - gpus);
}

bool capture_mode_is_relaxed(void) {
    return capture_mode == FERRY_CU_STREAM_CAPTURE_MODE_RELAXED;
}

bool standin_thread_is_clean(void) {
    return push_count == 0 && capture_mode == 0;
}

static void revive(gpu *device) {
    if (!device->active) {
        device->active = true;
        device->id = ++last_id;
    }
}

void activate(int ordinal) {
    gpu *device = gpu_at(ordinal);
    device->references += !device->runtime_holds;
    device->runtime_holds = true;
    revive(device);
}

void standin_set_device(int ordinal) {
    lock_state();
    activate(ordinal);
    selected = &gpus[ordinal];
    unlock_state();
}

void standin_reset(int ordinal) {
    lock_state();
    gpu_at(ordinal)->active = false;
    gpus[ordinal].poison = FERRY_CUDA_SUCCESS;
    remove_resources_of(ordinal);
    unlock_state();
}

void standin_poison(int ordinal, unsigned result) {
    lock_state();
    gpu_at(ordinal)->poison = result;
    unlock_state();
}

static cuda_result cuInit(unsigned flags) {
    (void)flags;
    return end_call(begin_call(__func__));
}

static cuda_result cuDeviceGetCount(int *count) {
    *count = STANDIN_DEVICES;
    return end_call(begin_call(__func__));
}

static cuda_result cuDeviceGet(int *device, int ordinal) {
    *device = (int)(gpu_at(ordinal) - gpus);
    return end_call(begin_call(__func__));
}

static cuda_result cuDeviceGetAttribute(int *value, unsigned attribute, int device) {
    if (attribute != FERRY_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) {
        misuse("an unknown attribute of a device");
    }
    *value = device != STANDIN_DEVICES - 1;
    return end_call(begin_call(__func__));
}

static cuda_result cuDeviceTotalMem(size_t *size, int device) {
    (void)device;
    *size = STANDIN_MEMORY;
    return end_call(begin_call(__func__));
}

static cuda_result cuDevicePrimaryCtxRetain(void **context, int device) {
    const cuda_result result = begin_call(__func__);
    if (result == FERRY_CUDA_SUCCESS) {
        gpu_at(device)->references++;
        revive(&gpus[device]);
        *context = &gpus[device];
    }
    return end_call(result);
}

/* What the caller left behind stays on record, so that tests see it. */
static cuda_result cuDevicePrimaryCtxRelease(int device) {
    const cuda_result result = begin_call(__func__);
    gpu *released = gpu_at(device);
    if (released->references == released->runtime_holds) {
        misuse("a context was released more often than retained");
    }
    released->active = --released->references > 0 && released->active;
    return end_call(result);
}

static cuda_result cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
    const cuda_result result = begin_call(__func__);
    *flags = 0;
    *active = gpu_at(device)->active;
    return end_call(result);
}

static cuda_result unless_destroyed(const gpu *context, cuda_result result) {
    return context->active ? result : FERRY_CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static cuda_result cuCtxGetCurrent(void **context) {
    *context = current_context();
    return end_call(begin_call(__func__));
}

static cuda_result cuCtxGetDevice(int *device) {
    if (current_context() == NULL) {
        misuse("the device was asked for without a context, which compute-sanitizer reports");
    }
    const cuda_result result = unless_destroyed(current_context(), begin_call(__func__));
    if (result == FERRY_CUDA_SUCCESS) {
        *device = (int)(current_context() - gpus);
    }
    return end_call(result);
}

static cuda_result cuCtxGetId(void *context, unsigned long long *id) {
    const cuda_result result = unless_destroyed(context, begin_call(__func__));
    *id = result == FERRY_CUDA_SUCCESS ? ((const gpu *)context)->id : 0;
    return end_call(result);
}

static cuda_result cuCtxPushCurrent(void *context) {
    const cuda_result result = unless_destroyed(context, begin_call(__func__));
    if (push_count == DEEPEST_STACK) {
        misuse("contexts are pushed and never popped");
    }
    if (result == FERRY_CUDA_SUCCESS) {
        pushed[push_count++] = context;
    }
    return end_call(result);
}

static cuda_result cuCtxPopCurrent(void **context) {
    if (push_count == 0) {
        misuse("the caller's own context was popped");
    }
    *context = pushed[--push_count];
    return end_call(begin_call(__func__));
}

static cuda_result cuCtxSynchronize(void) {
    const cuda_result result = begin_work(__func__);
    counts.device_waits++;
    ruin_capture();
    return end_call(result);
}

static cuda_result cuThreadExchangeStreamCaptureMode(unsigned *mode) {
    const cuda_result result = begin_call(__func__);
    if (result == FERRY_CUDA_SUCCESS || capture_mode_is_relaxed()) {
        const unsigned before = capture_mode;
        capture_mode = *mode;
        *mode = before;
    }
    return end_call(result);
}

void offer_contexts(cuda_driver *driver) {
    driver->cuInit = cuInit;
    driver->cuDeviceGetCount = cuDeviceGetCount;
    driver->cuDeviceGet = cuDeviceGet;
    driver->cuDeviceGetAttribute = cuDeviceGetAttribute;
    driver->cuDeviceTotalMem = cuDeviceTotalMem;
    driver->cuDevicePrimaryCtxRetain = cuDevicePrimaryCtxRetain;
    driver->cuDevicePrimaryCtxRelease = cuDevicePrimaryCtxRelease;
    driver->cuDevicePrimaryCtxGetState = cuDevicePrimaryCtxGetState;
    driver->cuCtxGetCurrent = cuCtxGetCurrent;
    driver->cuCtxGetDevice = cuCtxGetDevice;
    driver->cuCtxGetId = cuCtxGetId;
    driver->cuCtxPushCurrent = cuCtxPushCurrent;
    driver->cuCtxPopCurrent = cuCtxPopCurrent;
    driver->cuCtxSynchronize = cuCtxSynchronize;
    driver->cuThreadExchangeStreamCaptureMode = cuThreadExchangeStreamCaptureMode;
}
