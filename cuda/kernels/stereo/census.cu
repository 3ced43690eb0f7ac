// A block keeps its tile of the bordered input in shared memory. A thread makes RUN pixels.
#include "pixel/stereo/census.h"

constexpr Census CENSUS = {WIDTH, HEIGHT, SYMMETRIC != 0};
constexpr int BITS = census_bits(CENSUS), WORDS = CEIL_DIV(BITS, 32);
constexpr int RUNS = CEIL_DIV(TILE_WIDTH + WIDTH - 1, RUN), ROWS = TILE_HEIGHT + HEIGHT - 1;

KERNEL census(Plane out, int columns, const __grid_constant__ Input0 in) {
  __shared__ Run<Input0::TYPE, RUN> tile[ROWS][RUNS];
  int left = blockIdx.x % columns * TILE_WIDTH, top = blockIdx.x / columns * TILE_HEIGHT;
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < ROWS * RUNS;
       i += TILE_WIDTH / RUN * TILE_HEIGHT) {
    int x = left + i % RUNS * RUN, y = top + i / RUNS;
    if (x < out.shape.width + WIDTH - 1 && y < out.shape.height + HEIGHT - 1)
      tile[i / RUNS][i % RUNS] = in.read<RUN>(x, y);
  }
  __syncthreads();

  int x = left + threadIdx.x * RUN, y = top + threadIdx.y;
  if (x >= out.shape.width || y >= out.shape.height)
    return;
  auto sample = [&](int cell, int pixel) {
    int column = cell % WIDTH + pixel;
    return tile[threadIdx.y + cell / WIDTH][threadIdx.x + column / RUN][column % RUN];
  };
  auto word_of = [&](int pixel, int word) {
    u32 bits = 0;
#pragma unroll
    for (int i = 0; i < 32; i++) {
      Comparison cells = census_comparison({WIDTH, HEIGHT, SYMMETRIC != 0}, 32 * word + i);
      if (32 * word + i < BITS && sample(cells.lesser, pixel) < sample(cells.greater, pixel))
        bits |= 1U << i;
    }
    return bits;
  };
  if constexpr (WORDS <= 4) {
    Run<TYPE_u32, RUN * WORDS> run;
#pragma unroll
    for (int i = 0; i < RUN * WORDS; i++)
      run.words[i] = word_of(i / WORDS, i % WORDS);
    store(out, x * WORDS, y, run);
  } else {
#pragma unroll 1
    for (int i = 0; i < MIN(RUN, out.shape.width - x) * WORDS; i++)
      ROW(u32, out, y)[x * WORDS + i] = word_of(i / WORDS, i % WORDS);
  }
}
