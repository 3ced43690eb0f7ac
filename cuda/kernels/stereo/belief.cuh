// LANES neighbouring lanes share a node, in a grid from cover().
#pragma once
#include "lanes.cuh"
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

SHARED Sums lesser_in_node(Sums sums) {
  return over_lanes<LANES>(sums, [](Sums a, Sums b) { return lesser(a, b); });
}
