#pragma once
#include "graph/operation.h"
#include "pixel/type.h"

// As fill_costs in ops/stereo/costs.h.
bool gpu_fill_costs(const Task *task, Plane volume);
// Two to a byte, in a multiple of 16 channels.
bool gpu_fill_coarse_costs(const Task *task, Plane volume);

// How many disparities each lane takes where a warp takes a pixel.
static inline int lane_costs(int disparities) {
  int costs = 4;
  while (32 * costs < disparities)
    costs *= 2;
  return costs;
}

// Fails if a row has too many samples.
static inline bool volume_fits(Shape shape) {
  return shape_make(&shape, shape.width, shape.height, shape.channels, shape.type);
}
