// What profilers call a kernel.
#pragma once
#include "cuda/launch.h"

typedef struct KernelName {
  char text[128];
} KernelName;

// Whether per-pixel work is fused into the launch. Other kernels keep the name in their file.
bool is_fused(const Launch *launch);

// The kernel with what is fused before and after it, such as erode_of_extract_within_then_select.
KernelName fused_name(const Launch *launch);
