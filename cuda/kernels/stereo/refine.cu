// Few pixels lie near a step, so a block lists those of its tile and then shares them out.
#include "pixel/stereo/refine.h"

KERNEL refine_disparity(Plane out, const __grid_constant__ Refinement filter, int columns) {
  __shared__ u16 listed[TILE_WIDTH * TILE_HEIGHT];
  __shared__ int count;
  if (threadIdx.x == 0)
    count = 0;
  __syncthreads();
  int left = blockIdx.x % columns * TILE_WIDTH, top = blockIdx.x / columns * TILE_HEIGHT;
#pragma unroll
  for (int turn = 0; turn < TILE_WIDTH * TILE_HEIGHT / THREADS; turn++) {
    int i = turn * THREADS + threadIdx.x, x = left + i % TILE_WIDTH, y = top + i / TILE_WIDTH;
    if (x >= out.shape.width || y >= out.shape.height)
      continue;
    ROW(f32, out, y)[x] = choice_at(&filter, x, y, 0);
    if (near_step(&filter, x, y))
      listed[atomicAdd(&count, 1)] = i;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += THREADS) {
    int x = left + listed[i] % TILE_WIDTH, y = top + listed[i] / TILE_WIDTH;
    refine_run(ROW(f32, out, y), &filter, x, y, 1);
  }
}
