// A wide pixel is long enough to be read on its own.
#include "pixel/geometry/transpose.h"

KERNEL transpose_wide(Shape shape, Turn turn, const __grid_constant__ Input0 in,
                      const __grid_constant__ Output out) {
  constexpr int CHANNELS = Input0::CHANNELS;
  int first = thread_x() * RUN, x = thread_y();
  if (x >= shape.width || first >= shape.height * CHANNELS)
    return;
  Run<Input0::TYPE, RUN> run = {};
#pragma unroll
  for (int i = 0; i < RUN; i++) {
    int y = MIN((first + i) / CHANNELS, shape.height - 1), channel = (first + i) % CHANNELS;
    run.set(i, in.read<1>(x * CHANNELS + channel, source_row_of(turn, y, shape))[0]);
  }
  out.write<RUN>(first, result_row_of(turn, x, shape), run);
}
