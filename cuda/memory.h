// Memory from the driver, for the pool.
#pragma once
#include "pixel/plane.h"

void *gpu_allocate(i64 bytes);
bool gpu_clear_padding(const Plane *image, i64 block_bytes);
void gpu_release(void *memory);

// What gpu_allocate may plan with: all of the GPU's.
extern i64 gpu_memory;
