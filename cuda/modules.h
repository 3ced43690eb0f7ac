// The kernels that this process has loaded.
#pragma once
#include "cuda/launch.h"

// Finds the launch's module by structure alone, and prints and compiles it only the first time.
// `kernel` is the name that the kernel has there.
bool module_for(const Launch *launch, CUmodule *module, const char **kernel);
