// Huang's median: a thread slides down a column with a histogram of its window.
#include "tile.cuh"

KERNEL __launch_bounds__(64) median_bytes(Plane out, Plane in, int size, int columns, int rows) {
  // The two warps take the two halves of each word, so that each lane keeps to its own bank.
  __shared__ u16 histograms[256][64];
  int x = tile_column(columns) * 64 + threadIdx.x, top = tile_row(columns) * rows;
  if (x >= row_samples(out.shape))
    return;
  auto count = [&](int key) -> u16 & {
    return histograms[key][threadIdx.x % 32 * 2 + threadIdx.x / 32];
  };
  for (int key = 0; key < 256; key++)
    count(key) = 0;

  int median = 128, below = 0, wanted = size * size / 2;
  auto count_row = [&](int y, int sign) {
    const u8 *row = ROW(u8, in, y) + x;
#pragma unroll 8
    for (int i = 0; i < size; i++) {
      int key = __ldg(row + i * CHANNELS) ^ FLIP;
      count(key) += sign;
      below += key < median ? sign : 0;
    }
  };
  for (int y = top; y < top + size - 1; y++)
    count_row(y, 1);
  for (int y = top; y < MIN(top + rows, out.shape.height); y++) {
    count_row(y + size - 1, 1);
    while (below > wanted)
      below -= count(--median);
    while (below + count(median) <= wanted)
      below += count(median++);
    ROW(u8, out, y)[x] = median ^ FLIP;
    count_row(y, -1);
  }
}
