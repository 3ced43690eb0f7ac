// The CUDA driver, opened at run time so that one binary also runs where there is none.
#pragma once
#include "base/dynamic.h"
#include <cuda.h>

// cuda.h defines some of these names as macros for their current versions, such as cuMemAlloc_v2.
#define DRIVER_FUNCTIONS(X)                                                                        \
  X(cuCtxSetCurrent)                                                                               \
  X(cuDeviceGet)                                                                                   \
  X(cuDeviceGetAttribute)                                                                          \
  X(cuDeviceGetCount)                                                                              \
  X(cuDeviceGetName)                                                                               \
  X(cuDevicePrimaryCtxRetain)                                                                      \
  X(cuDeviceTotalMem)                                                                              \
  X(cuDriverGetVersion)                                                                            \
  X(cuEventCreate)                                                                                 \
  X(cuEventRecord)                                                                                 \
  X(cuEventSynchronize)                                                                            \
  X(cuFuncSetAttribute)                                                                            \
  X(cuGetErrorString)                                                                              \
  X(cuInit)                                                                                        \
  X(cuLaunchKernel)                                                                                \
  X(cuMemAlloc)                                                                                    \
  X(cuMemFree)                                                                                     \
  X(cuMemFreeHost)                                                                                 \
  X(cuMemHostAlloc)                                                                                \
  X(cuMemcpy2DAsync)                                                                               \
  X(cuMemcpyDtoHAsync)                                                                             \
  X(cuMemcpyHtoDAsync)                                                                             \
  X(cuMemsetD2D8Async)                                                                             \
  X(cuMemsetD8Async)                                                                               \
  X(cuModuleGetFunction)                                                                           \
  X(cuModuleLoadData)                                                                              \
  X(cuStreamCreate)                                                                                \
  X(cuStreamQuery)                                                                                 \
  X(cuStreamSynchronize)

typedef struct Driver {
  DRIVER_FUNCTIONS(FUNCTION_POINTER)
  CUresult (*cuFuncGetParamInfo)(CUfunction, size_t, size_t *, size_t *); // NULL before CUDA 12.4.
} Driver;

typedef struct Gpu {
  int architecture; // 90 for sm_90
  int multiprocessors;
  int shared_limit; // Bytes of shared memory for one block.
  bool rehearsal;   // There is no GPU: kernels are compiled and nothing runs.
  CUcontext context;
  CUstream stream; // All work is queued here.
} Gpu;

extern Driver driver;
extern Gpu gpu;

bool driver_open(void);
bool driver_check(CUresult result, const char *call);

// Returns once the driver has every launch so far; see queue.h.
bool queue_finish(void);

// CU(cuInit, 0) calls the driver, and returns false with the error set.
#define CU(name, ...) (queue_finish() && driver_check(driver.name(__VA_ARGS__), #name))
