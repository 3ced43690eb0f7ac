// A thread takes a run of a segment, in chunks of rows. On its way up it notes the suffix below
// each chunk. On its way down it makes the chunk's own from that, and adds the next segment's
// prefixes.
#include "pixel/filters/box.h"
#include "tile.cuh"

constexpr Type TYPE = Input0::TYPE;
typedef Sample<TYPE> T;
typedef Vector<f64, RUN> Sums;

KERNEL __launch_bounds__(THREADS) column_sums(Plane out, int height, f64 divisor, int chunks,
                                              Sums *notes, const __grid_constant__ Input0 in) {
  int runs = CEIL_DIV(row_samples(out.shape), RUN), columns = CEIL_DIV(runs, THREADS);
  int run = tile_column(columns) * THREADS + threadIdx.x, x = run * RUN;
  if (run >= runs)
    return;
  int top = tile_row(columns) * height, bottom = MIN(top + height, out.shape.height);
  int last = top + height - 1;
  auto note_below = [&](int y) -> Sums & {
    return notes[((i64)tile_row(columns) * chunks + (y - top) / CHUNK) * runs + run];
  };
  Run<TYPE, RUN> own[CHUNK], next[CHUNK];
  auto add_upwards = [&](Sums &suffix, int y) {
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
      own[i] = in.read<RUN>(x, MIN(y + i, last));
#pragma unroll
    for (int i = CHUNK - 1; i >= 0; i--) {
      Run<TYPE, RUN> rounded = {};
#pragma unroll
      for (int s = 0; s < RUN; s++)
        rounded.set(s, suffix.at[s] += y + i <= last ? own[i][s] : 0);
      own[i] = rounded;
    }
  };

  Sums suffix = {}, prefix = {};
  for (int y = top + (height - 1) / CHUNK * CHUNK; y > top; y -= CHUNK) {
    add_upwards(suffix, y);
    if (y - CHUNK < bottom)
      note_below(y - CHUNK) = suffix;
  }
  for (int y = top; y < bottom; y += CHUNK) {
    suffix = y + CHUNK <= last ? note_below(y) : Sums{};
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
      next[i] = in.read<RUN>(x, MIN(y + i, bottom - 1) + height - 1);
    add_upwards(suffix, y);
#pragma unroll
    for (int i = 0; i < CHUNK; i++) {
      Run<TYPE, RUN> result = {};
#pragma unroll
      for (int s = 0; s < RUN; s++) {
        prefix.at[s] += y + i > top ? next[i][s] : 0;
        result.set(s, FLOAT_MEAN(T, prefix.at[s] + own[i][s], divisor));
      }
      if (y + i < bottom)
        store(out, x, y + i, result);
    }
  }
}
