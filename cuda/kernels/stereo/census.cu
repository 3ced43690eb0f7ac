// A block keeps its tile of the bordered input in shared memory. A thread makes RUN pixels.
#include "pixel/stereo/census.h"

constexpr Census CENSUS = {WIDTH, HEIGHT, SYMMETRIC != 0};
constexpr int BITS = census_bits(CENSUS), WORDS = CEIL_DIV(BITS, 32);
constexpr int RUNS = CEIL_DIV(TILE_WIDTH + WIDTH - 1, RUN), ROWS = TILE_HEIGHT + HEIGHT - 1;
constexpr int THREADS = TILE_WIDTH / RUN * TILE_HEIGHT;

// Where floats hold the samples, a comparison is the sign of a difference. Subtracting runs beside
// the integer unit, which comparing and selecting would keep busy.
constexpr bool AS_FLOATS = type_bits(Input0::TYPE) <= 16 || Input0::TYPE == TYPE_f32;
typedef Sample<AS_FLOATS ? TYPE_f32 : Input0::TYPE> Cell;

// Adding 0 leaves one kind of zero.
SHARED Cell cell_of(const Run<Input0::TYPE, RUN> &run, int i) {
  return AS_FLOATS ? (Cell)(run.as_f32(i) + 0.0F) : (Cell)run[i];
}

// Moves the bits up, and adds whether a < b. The NaN that a GPU's subtraction makes is positive.
SHARED u32 with_comparison(u32 bits, Cell a, Cell b) {
  return AS_FLOATS ? __funnelshift_l(BITS_OF((f32)(a - b)), bits, 1) : 2 * bits + (a < b);
}

KERNEL __launch_bounds__(THREADS)
    census(Plane out, int columns, const __grid_constant__ Input0 in) {
  __shared__ __align__(16) Cell tile[ROWS][RUNS * RUN];
  int left = blockIdx.x % columns * TILE_WIDTH, top = blockIdx.x / columns * TILE_HEIGHT;
  for (u32 i = threadIdx.y * blockDim.x + threadIdx.x; i < ROWS * RUNS; i += THREADS) {
    int x = left + i % RUNS * RUN, y = top + i / RUNS;
    if (x >= out.shape.width + WIDTH - 1 || y >= out.shape.height + HEIGHT - 1)
      continue;
    auto run = in.read<RUN>(x, y);
#pragma unroll
    for (int j = 0; j < RUN; j++)
      tile[i / RUNS][i % RUNS * RUN + j] = cell_of(run, j);
  }
  __syncthreads();

  int x = left + threadIdx.x * RUN, y = top + threadIdx.y;
  if (x >= out.shape.width || y >= out.shape.height)
    return;
  auto word_of = [&](int pixel, int word) {
    auto at = [&](int cell) {
      return tile[threadIdx.y + cell / WIDTH][threadIdx.x * RUN + pixel + cell % WIDTH];
    };
    u32 bits = 0;
#pragma unroll
    for (int i = 31; i >= 0; i--) {
      Comparison cells = census_comparison({WIDTH, HEIGHT, SYMMETRIC != 0}, 32 * word + i);
      if (32 * word + i < BITS)
        bits = with_comparison(bits, at(cells.lesser), at(cells.greater));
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
