// A few weights, whose number is compiled in. A block keeps its tile as it was read, and a thread
// makes EACH rows of a run in registers.
#include "filters/weigh.cuh"

constexpr Type TYPE = Input0::TYPE;
constexpr int READ = 16 / type_size(TYPE), COLUMNS = 32 * RUN, ROWS = THREADS / 32 * EACH;
constexpr int REACH = (WIDTH - 1) * CHANNELS, RUNS = CEIL_DIV(COLUMNS + REACH, READ);
constexpr int PIECE = MIN(RUN, READ), PIECES = CEIL_DIV(RUN + REACH, PIECE);

struct Weights {
  Real at[SEPARABLE ? WIDTH + HEIGHT : WIDTH * HEIGHT];
};

SHARED void weigh_row(Real *sums, const Real *values, const Real *weights) {
#pragma unroll
  for (int x = 0; x < WIDTH; x++)
#pragma unroll
    for (int i = 0; i < RUN; i++)
      sums[i] = fma(weights[x], values[i + x * CHANNELS], sums[i]);
}

KERNEL __launch_bounds__(THREADS)
    convolve_small(Extent extent, const __grid_constant__ Weights weights, int columns,
                   const __grid_constant__ Input0 in, const __grid_constant__ Input1 inner,
                   const __grid_constant__ Output out) {
  extern __shared__ __align__(16) u8 shared[];
  Sample<TYPE> *tile = (Sample<TYPE> *)shared;
  int left = tile_column(columns) * COLUMNS, top = tile_row(columns) * ROWS;
  read_tile<READ, THREADS, batch_for(THREADS, RUNS, ROWS + HEIGHT - 1)>(
      in, inner, extent, left, top, RUNS, ROWS + HEIGHT - 1,
      [&](int x, int y, Run<TYPE, READ> run) {
        put_vector<4>((u32 *)(tile + y * RUNS * READ + x), run.words);
      });
  __syncthreads();

  int x = threadIdx.x % 32 * RUN, y = threadIdx.x / 32 * EACH;
  if (left + x >= row_samples(out.out.shape))
    return;
  Real sums[EACH * RUN] = {};
#pragma unroll
  for (int row = 0; row < EACH + HEIGHT - 1; row++) {
    Real values[PIECES * PIECE], across[RUN] = {};
#pragma unroll
    for (int i = 0; i < PIECES * PIECE; i += PIECE) {
      Run<TYPE, PIECE> run = run_at<TYPE, PIECE>(tile + (y + row) * RUNS * READ + x + i);
#pragma unroll
      for (int j = 0; j < PIECE; j++)
        values[i + j] = real_at<Real>(run, j);
    }
    weigh_row(across, values, weights.at);
#pragma unroll
    for (int tap = MAX(row - EACH + 1, 0); tap <= MIN(row, HEIGHT - 1); tap++)
      if (Real *own = sums + (row - tap) * RUN; SEPARABLE)
#pragma unroll
        for (int i = 0; i < RUN; i++)
          own[i] = fma(weights.at[WIDTH + tap], across[i], own[i]);
      else
        weigh_row(own, values, weights.at + tap * WIDTH);
  }
  write_sums<RUN>(out, left + x, top + y, sums);
}
