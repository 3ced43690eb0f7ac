// The kernels that this process has loaded.
#pragma once
#include "cuda/launch.h"

// Of a parameter, in bytes.
typedef struct Place {
  size_t offset, size;
} Place;

typedef struct Kernel {
  CUfunction function;
  int shared_allowed; // Bytes of dynamic shared memory.
  int place_count;    // Those that queue.c has asked the driver for.
  Place places[MAX_PARAMETERS];
} Kernel;

// Finds the launch's kernel by structure alone, and prints and compiles it only the first time.
Kernel *kernel_for(const Launch *launch);
