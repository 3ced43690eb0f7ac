// A libcuda that computes nothing, and that breaks for good at its call number $BREAK_AT, as a GPU
// does after a kernel's fault.
#include "cuda/driver.h"
#include <stdio.h>
#include <stdlib.h>

static CUresult outcome(void) {
  static _Atomic int calls;
  if (++calls < atoi(getenv("BREAK_AT")))
    return CUDA_SUCCESS;
  fputs("The GPU is broken.\n", stderr);
  return CUDA_ERROR_ILLEGAL_ADDRESS;
}

#ifdef PLAIN_FUNCTIONS
#define DEFINE(name)                                                                               \
  __attribute__((weak)) CUresult plain_##name(void) __asm__(QUOTED(name));                         \
  CUresult plain_##name(void) { return outcome(); }
DRIVER_FUNCTIONS(DEFINE)
#else
#define ANSWER(place, value) return *(place) = (value), outcome()
CUresult cuDriverGetVersion(int *version) { ANSWER(version, CUDA_VERSION); }
CUresult cuDeviceGetCount(int *count) { ANSWER(count, 1); }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) { ANSWER(bytes, 1 << 30); }
CUresult cuStreamCreate(CUstream *stream, unsigned flags) { ANSWER(stream, CU_STREAM_PER_THREAD); }
CUresult cuMemAlloc(CUdeviceptr *memory, size_t bytes) { ANSWER(memory, 1 << 20); }
CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
  ANSWER(memory, calloc(1, bytes));
}
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
  return *offset = index, *size = 1, CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) {
  ANSWER(value, which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 64 << 10
                : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR        ? 0
                                                                               : 9);
}
#endif
