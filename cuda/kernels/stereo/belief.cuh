// LANES neighbouring lanes share a node, in a grid from cover().
#pragma once
#include "pixel/stereo/belief.h"

constexpr u32 WHOLE_WARP = ~0U;

// Lanes outside the level stay for the shuffles, and work on the first node without writing.
struct Node {
  int x, y, lane;
  bool inside;

  // With a colour, only nodes of that colour have lanes.
  SHARED Node(const Level &level, int colour = -1) {
    x = blockIdx.x * (blockDim.x / LANES) + threadIdx.x / LANES, y = thread_y();
    x = colour < 0 ? x : 2 * x + (y + colour) % 2;
    lane = threadIdx.x % LANES;
    inside = x < level.costs.shape.width && y < level.costs.shape.height;
    x = inside ? x : 0, y = inside ? y : 0;
  }
};

template <class Join>
SHARED u32 over_node(u32 value, Join join) {
#pragma unroll
  for (int step = 1; step < LANES; step *= 2)
    value = join(value, __shfl_xor_sync(WHOLE_WARP, value, step));
  return value;
}

SHARED u32 least_in_node(u32 value) {
#if __CUDA_ARCH__ >= 800
  if (LANES == 32)
    return __reduce_min_sync(WHOLE_WARP, value);
#endif
  return over_node(value, [](u32 a, u32 b) { return min(a, b); });
}

SHARED Sums lesser_in_node(Sums sums) {
  return over_node(sums, [](Sums a, Sums b) { return lesser(a, b); });
}
