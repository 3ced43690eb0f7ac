// Neighbouring threads sample neighbouring positions, and the block gathers them into runs in
// shared memory. A position is a pixel, or a sample of a wide image.
#include "pixel/geometry/warp.h"
#include "tile.cuh"

constexpr Type TYPE = Input0::TYPE;
typedef Sample<TYPE> T;
typedef Sample<real_type(TYPE)> Real;
constexpr int GROUP = Input0::GROUP, PER_PIXEL = Input0::CHANNELS / GROUP;
constexpr int SIDE = NEAREST ? 1 : 2;
typedef Run<TYPE, GROUP> Pixel;

struct Position {
  i64 x, y;
};

SHARED Position position_of(const Warp &warp, const Input1 &xs, const Input2 &ys, int x, int y) {
  if (MAPPING == MAPPING_MAPS)
    return {fixed_point(xs.read<1>(x, y)[0], NEAREST), fixed_point(ys.read<1>(x, y)[0], NEAREST)};
  f64 scale = MAPPING == MAPPING_AFFINE ? 1 : 1 / transformed(warp.matrix, 2, x, y);
  return {fixed_point(transformed(warp.matrix, 0, x, y) * scale, NEAREST),
          fixed_point(transformed(warp.matrix, 1, x, y) * scale, NEAREST)};
}

SHARED Pixel filled(const Warp &warp) {
  Pixel fill;
#pragma unroll
  for (int w = 0; w < fill.WORDS; w++)
    fill.words[w] = repeated_word<TYPE>(warp.fill, w);
  return fill;
}

SHARED void blend(T *to, Position at, const Pixel *corners) {
  Real across = fraction_of(at.x), down = fraction_of(at.y);
#pragma unroll
  for (int c = 0; c < GROUP; c++)
    if constexpr (NEAREST) {
      to[c] = corners[0][c];
    } else {
      Real values[4];
#pragma unroll
      for (int i = 0; i < 4; i++)
        values[i] = corners[i % (SIDE * SIDE)][c];
      Real above = BLEND(T, values[0], values[1], across);
      Real below = BLEND(T, values[2], values[3], across);
      to[c] = cast<TYPE>(BLEND(T, above, below, down));
    }
}

__noinline__ void sample_at_edge(T *to, const Input0 &in, const Warp &warp, int width, int height,
                                 Position at, int part) {
  Pixel corners[SIDE * SIDE];
#pragma unroll
  for (int i = 0; i < SIDE * SIDE; i++) {
    int x = neighbour(Border(BORDER), at.x, i % 2, width);
    int y = neighbour(Border(BORDER), at.y, i / 2, height);
    corners[i] = (x | y) < 0 ? filled(warp) : in.read<1>(x * PER_PIXEL + part, y);
  }
  blend(to, at, corners);
}

// Without maps, `xs` and `ys` are the source again.
KERNEL __launch_bounds__(THREADS)
    warp(Shape shape, const __grid_constant__ Warp warp, int columns,
         const __grid_constant__ Input0 in, const __grid_constant__ Input1 xs,
         const __grid_constant__ Input2 ys, const __grid_constant__ Output out) {
  constexpr int STEP = THREADS / COLUMNS, PITCH = COLUMNS * GROUP;
  __shared__ __align__(16) T tile[ROWS * PITCH];
  int left = tile_column(columns) * COLUMNS, top = tile_row(columns) * ROWS;
  int column = threadIdx.x % COLUMNS, positions = out.out.shape.width * PER_PIXEL;
  int x = MIN((left + column) / PER_PIXEL, out.out.shape.width - 1),
      part = (left + column) % PER_PIXEL;

#pragma unroll 1
  for (int row = threadIdx.x / COLUMNS * BATCH; row < ROWS; row += BATCH * STEP) {
    T *to = tile + row * PITCH + column * GROUP;
    Position at[BATCH];
    bool inside = true;
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      at[i] = position_of(warp, xs, ys, x, MIN(top + row + i, out.out.shape.height - 1));
      inside &=
          well_inside(at[i].x, shape.width, NEAREST) & well_inside(at[i].y, shape.height, NEAREST);
    }
    if (!inside) {
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        if (BORDER == BORDER_CONSTANT && !touches(at[i].x, at[i].y, shape)) {
#pragma unroll
          for (int c = 0; c < GROUP; c++)
            to[i * PITCH + c] = FROM_BITS(T, warp.fill);
        } else {
          sample_at_edge(to + i * PITCH, in, warp, shape.width, shape.height, at[i], part);
        }
      continue;
    }
    Pixel corners[BATCH][SIDE * SIDE];
#pragma unroll
    for (int i = 0; i < BATCH; i++)
#pragma unroll
      for (int j = 0; j < SIDE * SIDE; j++)
        corners[i][j] = in.read<1>(((int)(at[i].x >> PLACES) + j % 2) * PER_PIXEL + part,
                                   (int)(at[i].y >> PLACES) + j / 2);
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      blend(to + i * PITCH, at[i], corners[i]);
  }
  __syncthreads();

  constexpr int PIXEL_BYTES = MAX(GROUP * sizeof(T), Output::GROUP * type_size(Output::TYPE));
  constexpr int N =
      Output::TYPE == TYPE_bit ? 8 : MAX(16 / piece_bytes(8 * PIXEL_BYTES), 4 / (int)sizeof(T));
  for (int i = threadIdx.x; i < ROWS * COLUMNS / N; i += THREADS) {
    int first = left + i * N % COLUMNS, y = top + i * N / COLUMNS;
    if (first < positions && y < out.out.shape.height)
      out.write<N>(first, y, run_at<TYPE, N * GROUP>(tile + i * N * GROUP));
  }
}
