// NVRTC, behind the disk cache.
#pragma once
#include <stdbool.h>

// Opens the newest NVRTC whose code a driver of this major version runs.
bool compiler_open(int driver_major);

// A cubin for gpu.architecture, for free(). `source` may include the embedded headers and kernels.
void *compile(const char *name, const char *source);
