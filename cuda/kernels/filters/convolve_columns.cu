// Weights of any size, and any number of channels: a thread slides each column of them down the
// image, straight from memory.
#include "filters/weigh.cuh"

KERNEL __launch_bounds__(256, 1)
    convolve_columns(Shape shape, Taps taps, const Real *__restrict__ weights,
                     const __grid_constant__ Input0 in, const __grid_constant__ Output out) {
  int x = thread_x() * WRITE, y = thread_y() * ROWS;
  if (x >= row_samples(out.out.shape) || y >= out.out.shape.height)
    return;
  Real sums[ROWS * WRITE] = {};
  for (int column = 0; column < taps.width; column++)
    weigh<ROWS, WRITE, WRITE, true>(sums, weights + column * taps.height, taps.height, [&](int i) {
      return as_vector<Real>(
          in.read<WRITE>(x + column * CHANNELS, MIN(y + i / WRITE, shape.height - 1)));
    });
  write_sums<WRITE>(out, x, y, sums);
}
