// A thread takes a run of a segment. It leaves the suffixes in the result on its way up, and adds
// the next segment's prefixes on its way down.
#include "tile.cuh"

constexpr Type TYPE = Input0::TYPE;
typedef Sample<TYPE> T;
constexpr int BATCH = 8; // Rows in flight.

KERNEL __launch_bounds__(256)
    column_sums(Plane out, int height, f64 divisor, const __grid_constant__ Input0 in) {
  int x = thread_x() * RUN;
  if (x >= row_samples(out.shape) || thread_y() >= CEIL_DIV(out.shape.height, height))
    return;
  int top = thread_y() * height, bottom = MIN(top + height, out.shape.height);
  auto result = [&](int y) -> Vector<T, RUN> & { return vector_at<RUN>(ROW(T, out, y) + x); };
  Run<TYPE, RUN> rows[BATCH];
  Vector<T, RUN> suffixes[BATCH];

  f64 suffix[RUN] = {}, prefix[RUN] = {};
  for (int y = top + height - 1; y >= top; y -= BATCH) {
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      rows[i] = in.read<RUN>(x, MAX(y - i, top));
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
#pragma unroll
      for (int s = 0; s < RUN; s++)
        suffixes[i].at[s] = suffix[s] += rows[i][s];
      if (y - i >= top && y - i < bottom)
        result(y - i) = suffixes[i];
    }
  }
  for (int y = top; y < bottom; y += BATCH) {
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      rows[i] = in.read<RUN>(x, MIN(y + i, bottom - 1) + height - 1);
      suffixes[i] = result(MIN(y + i, bottom - 1));
    }
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
#pragma unroll
      for (int s = 0; s < RUN; s++) {
        prefix[s] += y + i > top ? rows[i][s] : 0;
        f64 sum = prefix[s] + suffixes[i].at[s];
        suffixes[i].at[s] = divisor == 1 ? sum : sum / divisor;
      }
      if (y + i < bottom)
        result(y + i) = suffixes[i];
    }
  }
}
