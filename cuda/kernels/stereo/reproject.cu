// A thread takes RUN pixels, and a warp lies within a row.
#include "pixel/stereo/reproject.h"

KERNEL reproject(Plane out, const __grid_constant__ Projection matrix,
                 const __grid_constant__ Input0 in) {
  __shared__ __align__(16) u32 staging[256 / 32][32 * 3 * RUN];
  int x = thread_x() * RUN, y = thread_y();
  if (y >= out.shape.height || (thread_x() & -32) * RUN >= out.shape.width)
    return;
  auto disparities = in.read<RUN>(x < out.shape.width ? x : 0, y);
  Run<TYPE_f32, 3 * RUN> points;
#pragma unroll
  for (int i = 0; i < RUN; i++) {
    f32 point[3];
    reproject_pixel(point, &matrix, x + i, y, disparities[i]);
#pragma unroll
    for (int axis = 0; axis < 3; axis++)
      points.set(3 * i + axis, point[axis]);
  }
  store_by_warp(out, 3 * x, y, points, staging[(threadIdx.y * blockDim.x + threadIdx.x) / 32]);
}
