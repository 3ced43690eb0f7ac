// A block keeps its tile as reals in shared memory, weighs it across in place, and then down on the
// way out. The number of taps is not compiled in.
#include "filters/weigh.cuh"

constexpr int SPAN = 8 * VECTOR, COLUMNS = 4 * SPAN; // Samples of a thread, and of the tile.
constexpr int BLOCKS = 3, BATCH = 6, CHUNK = 8;
constexpr int READ = MAX(VECTOR, type_size(Input0::TYPE) < 4 ? 8 : 1);

struct Weights {
  Real at[MAX_TILE_WEIGHTS];
};

// A warp takes eight rows, which a pitch of an odd number of vectors puts in different banks.
SHARED void weigh_across(Real *tile, int pitch, int rows, Taps taps, const Real *weights) {
  for (int top = 0; top < rows; top += THREADS / 4) {
    int row = top + threadIdx.x / 32 * 8 + threadIdx.x % 8;
    Real *start = tile + row * pitch + threadIdx.x % 32 / 8 * SPAN, sums[SPAN] = {};
    for (int y = 0; y < (SEPARABLE ? 1 : taps.height) && row < rows; y++)
      weigh<CHUNK, CHANNELS, VECTOR, false>(sums, weights + y * taps.width, taps.width, [&](int i) {
        return vector_at<VECTOR>(start + y * pitch + i);
      });
    SEPARABLE ? __syncwarp() : __syncthreads();
    if (row < rows)
#pragma unroll
      for (int i = 0; i < SPAN; i += VECTOR)
        put_vector<VECTOR>(start + i, sums + i);
  }
}

KERNEL __launch_bounds__(THREADS, BLOCKS)
    convolve_tile(Extent extent, Taps taps, const __grid_constant__ Weights weights, int columns,
                  int rows, int pitch, const __grid_constant__ Input0 in,
                  const __grid_constant__ Input1 inner, const __grid_constant__ Output out) {
  extern __shared__ __align__(16) u8 shared[];
  Real *tile = (Real *)shared;
  int left = tile_column(columns) * COLUMNS, top = tile_row(columns) * rows;
  read_tile<READ, THREADS, BATCH>(
      in, inner, extent, left, top, CEIL_DIV(COLUMNS + (taps.width - 1) * CHANNELS, READ),
      rows + extra_rows(taps), [&](int x, int y, Run<Input0::TYPE, READ> run) {
        vector_at<READ>(tile + y * pitch + x) = as_vector<Real>(run);
      });
  __syncthreads();
  weigh_across(tile, pitch, rows + (SEPARABLE ? taps.down - 1 : 0), taps, weights.at);
  __syncthreads();

  constexpr int RUNS = COLUMNS / WRITE, EACH = SPAN / WRITE;
  int x = threadIdx.x % RUNS * WRITE, y = threadIdx.x / RUNS * EACH;
  if (y >= rows || left + x >= row_samples(out.out.shape))
    return;
  Real *start = tile + y * pitch + x, sums[SPAN] = {};
  auto get = [&](int i) { return vector_at<WRITE>(start + i / WRITE * pitch); };
  if (SEPARABLE)
    weigh<CHUNK, WRITE, WRITE, false>(sums, weights.at + taps.width, taps.down, get);
  else
#pragma unroll
    for (int i = 0; i < SPAN; i++)
      sums[i] = get(i).at[i % WRITE];
  write_sums<WRITE>(out, left + x, top + y, sums);
}
