/* The CUDA driver, loaded at run time, and its errors. */
#ifndef FERRY_CUDA_DRIVER_H
#define FERRY_CUDA_DRIVER_H

#include "base/error.h"
#include "driver_api.h"

/* Filled in once ferry_cuda_load has succeeded. */
extern cuda_driver ferry_cuda;

/* Loads and initialises the driver unless that is done. It fails in a forked child. */
ferry_status ferry_cuda_load(void);

/* Whether this process was forked from one that had loaded the driver, and so must not call it. */
bool ferry_cuda_forked(void);

/* Sets the message for a driver call that failed. */
void ferry_cuda_explain(const char *call, cuda_result result);

static inline ferry_status ferry_cuda_check(const char *call, cuda_result result) {
    if (result == FERRY_CUDA_SUCCESS) {
        return FERRY_OK;
    }
    ferry_cuda_explain(call, result);
    return result == FERRY_CUDA_ERROR_OUT_OF_MEMORY ? FERRY_E_DEVICE_MEMORY : FERRY_E_DEVICE;
}

/* Calls the driver and gives a ferry_status. */
#define CUDA_CALL(function, ...) ferry_cuda_check(#function, ferry_cuda.function(__VA_ARGS__))

#endif
