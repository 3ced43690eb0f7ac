#include "pixel/objects/regions.h"

// Joins the parts of neighbouring lanes pairwise, so that a large region takes one commit a warp.
SHARED void join_lanes(Part &part) {
  int lane = (threadIdx.y * blockDim.x + threadIdx.x) % 32;
  for (int step = 1; step < 32; step *= 2) {
    Region other = {};
#pragma unroll
    for (int i = 0; i < (PASS == PASS_SHAPES ? SUM_values : SUM_COUNT); i++)
      other.sums[i] = __shfl_xor_sync(~0U, part.own.sums[i], step);
#pragma unroll
    for (int i = 0; i < EXTREME_COUNT && PASS != PASS_SHAPES; i++)
      other.extremes[i] = __shfl_xor_sync(~0U, part.own.extremes[i], step);
#pragma unroll
    for (int i = 0; i < EDGE_COUNT; i++)
      other.edges[i] = __shfl_xor_sync(~0U, part.own.edges[i], step);
    if (__shfl_xor_sync(~0U, part.own.label, step) != part.own.label)
      continue;
    if (lane & step)
      part.own.label = 0;
    else
      merge_part(&part.own, &other);
  }
}

// A thread for `rows` pixels of a column, in whole warps.
KERNEL measure_regions(Plane table, Shape shape, int rows, const __grid_constant__ Input0 labels,
                       const __grid_constant__ Input1 values) {
  int x = thread_x(), top = thread_y() * rows, end = MIN(top + rows, shape.height);
  bool going = x < shape.width && !*(volatile u32 *)&OVERFLOWED(table);
  Part part = {};
  for (; going && top < end; top += BATCH) {
    i32 label[BATCH];
    f64 value[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      label[i] = top + i < end ? labels.read<1>(x, top + i)[0] : 0;
      value[i] = PASS != PASS_SHAPES && top + i < end ? values.read<1>(x, top + i)[0] : 0;
    }
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      if (label[i] && (going = going && continue_part(&part, table, (Pass)PASS, label[i]))) {
        add_pixels(&part, x, top + i, 1);
        if (PASS != PASS_SHAPES)
          add_intensity(&part, (Pass)PASS, value[i]);
      }
  }
  if (__any_sync(~0U, part.own.label))
    join_lanes(part);
  commit_part(&part, table, (Pass)PASS);
}
