/* The CUDA back end: devices and their contexts. It shares the runtime's primary context. */
#include "device.h"

#include <stdlib.h>

/* Between the outermost enter and leave, the thread's capture mode is relaxed. Otherwise an
 * allocation would ruin any capture in the process, also one of an unrelated stream. */
static _Thread_local unsigned depth;
static _Thread_local unsigned callers_capture_mode;

static bool means_reset(cuda_result result) {
    return result == FERRY_CUDA_ERROR_CONTEXT_IS_DESTROYED ||
           result == FERRY_CUDA_ERROR_INVALID_CONTEXT;
}

/* Asking for the device without a context is an error, which compute-sanitizer would report. */
static ferry_status cuda_current(int *ordinal) {
    static _Thread_local int last_seen;
    void *context = NULL;
    FERRY_TRY(ferry_cuda_load());
    FERRY_TRY(CUDA_CALL(cuCtxGetCurrent, &context));
    *ordinal = 0;
    const cuda_result result =
        context == NULL ? FERRY_CUDA_SUCCESS : ferry_cuda.cuCtxGetDevice(ordinal);
    if (means_reset(result)) {
        *ordinal =
            last_seen; /* a reset leaves the device selected, but may leave its context mute */
    } else {
        FERRY_TRY(ferry_cuda_check("cuCtxGetDevice", result));
    }
    last_seen = *ordinal;
    return FERRY_OK;
}

/* Starts an epoch. A reference from before a reset is not released: one too few only keeps the
 * context until exit, while one too many would destroy it under the caller. */
static ferry_status retain_context(ferry_device *device) {
    void *context = NULL;
    unsigned long long id = 0;
    FERRY_TRY(CUDA_CALL(cuDevicePrimaryCtxRetain, &context, device->handle));
    const ferry_status status = CUDA_CALL(cuCtxGetId, context, &id);
    if (status != FERRY_OK) {
        (void)ferry_cuda.cuDevicePrimaryCtxRelease(device->handle);
        return status;
    }
    device->context = context;
    device->context_id = id;
    device->epoch++;
    device->module = NULL;
    device->kernel = NULL;
    ferry_cuda_forget_memory(&device->memory);
    return FERRY_OK;
}

/* The result means_reset if the device has been reset in this epoch. */
static cuda_result probe_context(const ferry_device *device) {
    unsigned flags = 0;
    int active = 0;
    unsigned long long id = 0;
    cuda_result result = ferry_cuda.cuDevicePrimaryCtxGetState(device->handle, &flags, &active);
    if (result == FERRY_CUDA_SUCCESS && active) {
        result = ferry_cuda.cuCtxGetId(device->context, &id);
    }
    const bool replaced = result == FERRY_CUDA_SUCCESS && (!active || id != device->context_id);
    return replaced ? FERRY_CUDA_ERROR_CONTEXT_IS_DESTROYED : result;
}

static ferry_status query_device(ferry_device *device, int ordinal) {
    int count = 0;
    int has_pools = 0;
    FERRY_TRY(CUDA_CALL(cuDeviceGetCount, &count));
    if (ordinal < 0 || ordinal >= count) {
        return ferry_fail(FERRY_E_NO_DEVICE,
                          "there is no GPU %d: the driver reports %d; FERRY_BACKEND=sim needs none",
                          ordinal, count);
    }
    FERRY_TRY(CUDA_CALL(cuDeviceGet, &device->handle, ordinal));
    FERRY_TRY(CUDA_CALL(cuDeviceTotalMem, &device->total_memory, device->handle));
    FERRY_TRY(CUDA_CALL(cuDeviceGetAttribute, &has_pools,
                        FERRY_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, device->handle));
    device->has_pools = has_pools != 0;
    return retain_context(device);
}

static ferry_status cuda_open(int ordinal, ferry_device **opened) {
    FERRY_TRY(ferry_cuda_load());
    ferry_device *device = calloc(1, sizeof *device);
    if (device == NULL) {
        return ferry_out_of_memory(sizeof *device);
    }
    const ferry_status status = query_device(device, ordinal);
    if (status != FERRY_OK) {
        free(device);
        return status;
    }
    (void)pthread_mutex_init(&device->lock, NULL);
    (void)pthread_mutex_init(&device->kernel_lock, NULL);
    *opened = device;
    return FERRY_OK;
}

static cuda_result relax_capture_mode(void) {
    if (depth > 0) {
        return FERRY_CUDA_SUCCESS;
    }
    callers_capture_mode = FERRY_CU_STREAM_CAPTURE_MODE_RELAXED;
    return ferry_cuda.cuThreadExchangeStreamCaptureMode(&callers_capture_mode);
}

static cuda_result push_context(void *context) {
    cuda_result result = ferry_cuda.cuCtxPushCurrent(context);
    if (result != FERRY_CUDA_SUCCESS) {
        return result;
    }
    result = relax_capture_mode();
    if (result == FERRY_CUDA_SUCCESS) {
        depth++;
    } else {
        (void)ferry_cuda.cuCtxPopCurrent(&context);
    }
    return result;
}

static void cuda_leave(ferry_device *device) {
    (void)device;
    void *context = NULL;
    if (ferry_cuda_forked()) {
        return;
    }
    if (--depth == 0) {
        (void)ferry_cuda.cuThreadExchangeStreamCaptureMode(&callers_capture_mode);
    }
    (void)ferry_cuda.cuCtxPopCurrent(&context);
}

static ferry_status cuda_enter(ferry_device *device, uint64_t *epoch) {
    FERRY_TRY(ferry_cuda_load());
    (void)pthread_mutex_lock(&device->lock);
    const cuda_result probe = probe_context(device);
    const ferry_status status = means_reset(probe)
                                    ? retain_context(device)
                                    : ferry_cuda_check("querying the CUDA context", probe);
    void *context = device->context;
    *epoch = device->epoch;
    (void)pthread_mutex_unlock(&device->lock);
    FERRY_TRY(status);
    return ferry_cuda_check("entering the CUDA context", push_context(context));
}

static void release_context(ferry_device *device) {
    if (push_context(device->context) == FERRY_CUDA_SUCCESS) {
        ferry_cuda_destroy_memory(device);
        if (device->module != NULL) {
            (void)ferry_cuda.cuModuleUnload(device->module);
        }
        cuda_leave(device);
    }
    (void)ferry_cuda.cuDevicePrimaryCtxRelease(device->handle);
}

static void cuda_close(ferry_device *device) {
    if (!ferry_cuda_forked()) {
        if (probe_context(device) == FERRY_CUDA_SUCCESS) {
            release_context(device);
        }
        (void)pthread_mutex_destroy(&device->lock);
        (void)pthread_mutex_destroy(&device->kernel_lock);
    }
    ferry_cuda_forget_memory(&device->memory);
    free(device);
}

static ferry_status cuda_admit(ferry_device *device, void *stream) {
    (void)device;
    unsigned capture = FERRY_CU_STREAM_CAPTURE_STATUS_NONE;
    const cuda_result result = ferry_cuda.cuStreamIsCapturing(stream, &capture);
    if (result == FERRY_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) {
        return ferry_fail(FERRY_E_UNSUPPORTED,
                          "the legacy default stream is tied to a stream that is being captured "
                          "into a graph: give ferry a stream of its own, or end the capture first");
    }
    FERRY_TRY(ferry_cuda_check("cuStreamIsCapturing", result));
    if (capture != FERRY_CU_STREAM_CAPTURE_STATUS_NONE) {
        return ferry_fail(FERRY_E_UNSUPPORTED,
                          "the stream is being captured into a graph, which cannot hold a "
                          "transfer: transfer before or after the capture");
    }
    return FERRY_OK;
}

const ferry_backend ferry_cuda_backend = {
    .name = "cuda",
    .current = cuda_current,
    .open = cuda_open,
    .close = cuda_close,
    .enter = cuda_enter,
    .leave = cuda_leave,
    .admit = cuda_admit,
    .wait = ferry_cuda_wait,
    .allocate = ferry_cuda_allocate,
    .release = ferry_cuda_release,
    .release_after_all = ferry_cuda_release_after_all,
    .create_stage = ferry_cuda_create_stage,
    .destroy_stage = ferry_cuda_destroy_stage,
    .start = ferry_cuda_start,
    .finish = ferry_cuda_finish,
    .locate = ferry_cuda_locate,
};
