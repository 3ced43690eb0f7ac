// A block samples from a Patch of `width` by `height` pixels. A warp takes 8 by 4 results at a
// time, which keeps it to few banks at any angle.
#include "geometry/patch.cuh"
#include "geometry/warp.cuh"

constexpr int ACROSS = 8, EACH = COLUMNS / ACROSS;

// The least column or row that a tile needs. Rounding keeps the order, so a corner has it.
SHARED int least_of_tile(const f64 *matrix, int axis, int left, int top) {
  int x = left + (matrix[3 * axis] < 0 ? COLUMNS - 1 : 0);
  int y = top + (matrix[3 * axis + 1] < 0 ? ROWS - 1 : 0);
  return fixed_point(transformed(matrix, axis, x, y), NEAREST) >> PLACES;
}

// fixed_point(position) less a whole `origin`, in one addition.
struct Axis32 {
  f64 rounder;
  SHARED Axis32(int origin) : rounder(ROUNDER_F64 / (1 << PLACES) - origin + (NEAREST ? 0.5 : 0)) {}
  SHARED u32 operator()(f64 position) const { return __double2loint(position + rounder); }
};

// Sets the cells outside the source. A warp takes 32 columns of a few rows at a time.
SHARED void add_border(Patch patch, const Input0 &in, const Warp &warp, Shape shape, int right,
                       int bottom) {
  constexpr int BATCH = 8;
  int lane = threadIdx.x % 32;
#pragma unroll 1
  for (int top = patch.top + threadIdx.x / 32 * BATCH; top < bottom; top += THREADS / 32 * BATCH) {
    int rows[BATCH], own = border_map(Border(BORDER), top + lane % BATCH, shape.height);
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      rows[i] = __shfl_sync(~0U, own, i);
#pragma unroll 1
    for (int x = patch.left + lane; x < right; x += 32) {
      int column = border_map(Border(BORDER), x, shape.width);
      Pixel pixels[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        pixels[i] = BORDER == BORDER_CONSTANT ? filled(warp) : in.read<1>(column, rows[i]);
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        if (top + i < bottom && ((u32)x >= shape.width || (u32)(top + i) >= shape.height))
          patch.write<1>(x - patch.left, top + i - patch.top, pixels[i]);
    }
  }
  __syncthreads();
}

KERNEL __launch_bounds__(THREADS)
    warp_affine(Shape shape, const __grid_constant__ Warp warp, int columns, int width, int height,
                int pitch, const __grid_constant__ Input0 in, const __grid_constant__ Output out) {
  Results results = {out, tile_column(columns) * COLUMNS, tile_row(columns) * ROWS};
  int left = least_of_tile(warp.matrix, 0, results.left, results.top), right = left + width;
  int top = least_of_tile(warp.matrix, 1, results.left, results.top), bottom = top + height;
  Patch patch(left, top, pitch);
  bool touches = right > 0 && left < shape.width && bottom > 0 && top < shape.height;
  if (!touches && BORDER == BORDER_CONSTANT) {
#pragma unroll 4
    for (int i = threadIdx.x; i < ROWS * COLUMNS; i += THREADS)
      results.put(i % COLUMNS, i / COLUMNS, copied(filled(warp)));
  } else {
    if (touches)
      patch.load(in, MAX(left, 0), MAX(top, 0), MIN(right, shape.width), MIN(bottom, shape.height));
    if (left < 0 || top < 0 || right > shape.width || bottom > shape.height)
      add_border(patch, in, warp, shape, right, bottom);

    Axis32 across(patch.left), down(patch.top);
    int column = threadIdx.x % ACROSS;
    f64 first = results.left + column;
#pragma unroll 1
    for (int row = threadIdx.x / ACROSS; row < ROWS; row += THREADS / ACROSS) {
      Made made[EACH];
#pragma unroll
      for (int i = 0; i < EACH; i++) {
        f64 x = first + i * ACROSS, y = results.top + row;
        made[i] = sample_inside(
            patch,
            {across(transformed(warp.matrix, 0, x, y)), down(transformed(warp.matrix, 1, x, y))},
            0);
      }
#pragma unroll
      for (int i = 0; i < EACH; i++)
        results.put(column + i * ACROSS, row, made[i]);
    }
  }
  results.finish();
}
