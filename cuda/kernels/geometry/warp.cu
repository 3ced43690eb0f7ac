// Neighbouring threads sample neighbouring positions, BATCH rows at a time.
#include "geometry/warp.cuh"

SHARED Position position_of(const Warp &warp, const Input1 &xs, const Input2 &ys, int x, int y) {
  if (MAPPING == MAPPING_MAPS)
    return {fixed_point(xs.read<1>(x, y)[0], NEAREST), fixed_point(ys.read<1>(x, y)[0], NEAREST)};
  f64 scale = MAPPING == MAPPING_AFFINE ? 1 : 1 / transformed(warp.matrix, 2, x, y);
  return {fixed_point(transformed(warp.matrix, 0, x, y) * scale, NEAREST),
          fixed_point(transformed(warp.matrix, 1, x, y) * scale, NEAREST)};
}

// Whether the pixel at a position, and unless `nearest` the next one, lie inside.
SHARED bool well_inside(i64 fixed, int size, bool nearest) {
  return (u64)fixed < (u64)(size - !nearest) << PLACES;
}

// Whether any of the four pixels around a position lies inside.
SHARED bool touches(i64 x, i64 y, Shape shape) {
  return well_inside(x + (1 << PLACES), shape.width + 1, true) &
         well_inside(y + (1 << PLACES), shape.height + 1, true);
}

__noinline__ Made sample_anywhere(const Input0 &in, const Warp &warp, int width, int height,
                                  Position at, int part) {
  Pixel corners[4];
#pragma unroll
  for (int i = 0; i < (NEAREST ? 1 : 4); i++) {
    int x = neighbour(Border(BORDER), at.x, i % 2, width);
    int y = neighbour(Border(BORDER), at.y, i / 2, height);
    corners[i] = (x | y) < 0 ? filled(warp) : in.read<1>(x * PER_PIXEL + part, y);
  }
  return NEAREST ? copied(corners[0])
                 : blend(at, [&](int i, int c) { return raw_at(corners[i], c); });
}

// Without maps, `xs` and `ys` are the source again.
KERNEL __launch_bounds__(THREADS)
    warp(Shape shape, const __grid_constant__ Warp warp, int columns,
         const __grid_constant__ Input0 in, const __grid_constant__ Input1 xs,
         const __grid_constant__ Input2 ys, const __grid_constant__ Output out) {
  Results results = {out, tile_column(columns) * COLUMNS, tile_row(columns) * ROWS};
  int column = threadIdx.x % COLUMNS, position = results.left + column;
  int x = MIN(position / PER_PIXEL, out.out.shape.width - 1), part = position % PER_PIXEL;
#pragma unroll 1
  for (int row = threadIdx.x / COLUMNS * BATCH; row < ROWS; row += THREADS / COLUMNS * BATCH) {
    Position at[BATCH];
    bool inside = true;
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      at[i] = position_of(warp, xs, ys, x, MIN(results.top + row + i, out.out.shape.height - 1));
      inside &=
          well_inside(at[i].x, shape.width, NEAREST) & well_inside(at[i].y, shape.height, NEAREST);
    }
    Made made[BATCH];
    if (inside)
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        made[i] = sample_inside(in, at[i], part);
    else
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        made[i] = BORDER == BORDER_CONSTANT && !touches(at[i].x, at[i].y, shape)
                      ? copied(filled(warp))
                      : sample_anywhere(in, warp, shape.width, shape.height, at[i], part);
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      results.put(column, row + i, made[i]);
  }
  results.finish();
}
