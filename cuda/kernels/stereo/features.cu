// In both kernels blockIdx.y picks the view.
#include "lanes.cuh"
#include "pixel/stereo/features.h"

// Tells the compiler what the constants say.
SHARED Plane own_view(const Plane &left, const Plane &right) {
  Plane view = blockIdx.y ? right : left;
  view.shape.type = (Type)VIEW_TYPE, view.shape.channels = VIEW_CHANNELS;
  return view;
}

SHARED u16 layer_at(Plane view, int layer, int x, int y) {
  return layer_in_row(ROW(u8, view, CLAMP(y, 0, view.shape.height - 1)), view.shape, layer,
                      CLAMP(x, 0, view.shape.width - 1));
}

// A block for each row.
KERNEL measure_slopes(Plane left, Plane right, u64 *totals) {
  __shared__ u64 row_total;
  Plane view = own_view(left, right);
  if (threadIdx.x == 0)
    row_total = 0;
  __syncthreads();
  u64 total = 0;
#pragma unroll 4
  for (int x = threadIdx.x; x < view.shape.width; x += blockDim.x)
    total += abs(layer_at(view, 0, x - 1, blockIdx.x) - layer_at(view, 0, x + 1, blockIdx.x));
  total = sum_of_lanes<32>(total);
  if (threadIdx.x % 32 == 0)
    atomicAdd(&row_total, total);
  __syncthreads();
  if (threadIdx.x == 0)
    atomicAdd(&totals[blockIdx.y], row_total);
}

// A block for each tile. A thread takes RUN pixels of a column, whose windows overlap.
KERNEL stereo_features(Plane left, Plane right, const u64 *totals, Plane out) {
  constexpr int SIDE = TILE + 2 * FEATURE_RADIUS, THREADS = TILE * TILE / RUN;
  constexpr int LAYERS = layer_count(VIEW_CHANNELS);
  __shared__ u16 tile[LAYERS * SIDE * SIDE];
  Plane view = own_view(left, right);
  u32 columns = CEIL_DIV(view.shape.width, TILE);
  int x = blockIdx.x % columns * TILE, y = blockIdx.x / columns * TILE;
#pragma unroll
  for (u32 first = 0; first < SIDE * SIDE; first += THREADS) {
    u32 i = MIN(first + threadIdx.x, SIDE * SIDE - 1);
    int column = x + i % SIDE - FEATURE_RADIUS, row = y + i / SIDE - FEATURE_RADIUS;
#pragma unroll
    for (int layer = 0; layer < LAYERS; layer++)
      if (first + threadIdx.x == i)
        tile[layer * SIDE * SIDE + i] = layer_at(view, layer, column, row);
  }
  f32 gain = gain_of(totals[blockIdx.y], view.shape);
  __syncthreads();

  int across = threadIdx.x % TILE, down = threadIdx.x / TILE * RUN;
  x += across, y += down;
#pragma unroll
  for (int i = 0; i < RUN; i++) {
    Place place = {&tile[(down + i + FEATURE_RADIUS) * SIDE + across + FEATURE_RADIUS], SIDE,
                   LAYERS > 1 ? SIDE * SIDE : 0};
    if (x >= view.shape.width || y + i >= view.shape.height)
      return;
    (blockIdx.y ? right_features(out, y + i) : left_features(out, y + i))[x] =
        feature_at(place, gain);
    if (blockIdx.y == 0)
      left_edges(out, y + i)[x] = edges_at(place, gain);
  }
}
