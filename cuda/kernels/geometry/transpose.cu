// A thread turns squares of pixels whose rows are whole words, and the block gathers them into rows
// in shared memory.
#include "pixel/geometry/transpose.h"
#include "tile.cuh"

constexpr Type TYPE = Input0::TYPE;
constexpr int CHANNELS = Input0::CHANNELS, PIXEL_BYTES = CHANNELS * type_size(TYPE);
constexpr int SQUARE = PIXEL_BYTES % 4 == 0 ? 1 : PIXEL_BYTES % 2 == 0 ? 2 : 4;
constexpr int SAMPLES = SQUARE * CHANNELS, WORDS = SQUARE * PIXEL_BYTES / 4; // Of a square's row.
constexpr int READ = piece_bytes(32 * WORDS) / type_size(TYPE);
constexpr int SQUARES = SIDE / SQUARE, ROW_WORDS = SQUARES * WORDS;
constexpr int EACH = CEIL_DIV(SQUARES * SQUARES, THREADS);
constexpr int WRITE = write_length(TYPE, Output::TYPE);

// An odd pitch between squares spreads a warp over the banks.
SHARED int row_start(int row) { return row * ROW_WORDS + row / SQUARE; }

KERNEL __launch_bounds__(THREADS)
    transpose(Shape shape, Turn turn, int columns, const __grid_constant__ Input0 in,
              const __grid_constant__ Output out) {
  __shared__ u32 tile[SIDE * ROW_WORDS + SQUARES];
  int left = tile_column(columns) * SIDE, top = tile_row(columns) * SIDE;
  int x = threadIdx.x % SQUARES * SQUARE, y = threadIdx.x / SQUARES * SQUARE;
  constexpr int STEP = THREADS / SQUARES * SQUARE;

  if (left + x < shape.width && y < SIDE) {
    Run<TYPE, READ> squares[EACH][SQUARE][SAMPLES / READ];
#pragma unroll
    for (int i = 0; i < EACH * SQUARE; i++) {
      int row = MIN(top + y + i / SQUARE * STEP + i % SQUARE, shape.height - 1);
#pragma unroll
      for (int part = 0; part < SAMPLES / READ; part++)
        squares[i / SQUARE][i % SQUARE][part] = in.read<READ>(
            MIN((left + x) * CHANNELS + part * READ, (row_samples(shape) - 1) & -READ),
            source_row_of(turn, row, shape));
    }
#pragma unroll
    for (int i = 0; i < EACH * SQUARE; i++) {
      Run<TYPE, SAMPLES> turned = {};
#pragma unroll
      for (int s = 0; s < SAMPLES; s++) {
        int from = i % SQUARE * CHANNELS + s % CHANNELS;
        turned.set(s, squares[i / SQUARE][s / CHANNELS][from / READ][from % READ]);
      }
#pragma unroll
      for (int w = 0; w < WORDS; w++)
        tile[row_start(x + i % SQUARE) + (y + i / SQUARE * STEP) / SQUARE * WORDS + w] =
            turned.words[w];
    }
  }
  __syncthreads();

  constexpr int RUNS = SIDE * CHANNELS / WRITE;
#pragma unroll 4
  for (int i = threadIdx.x; i < SIDE * RUNS; i += THREADS) {
    int row = i / RUNS, first = top * CHANNELS + i % RUNS * WRITE;
    Run<TYPE, WRITE> run;
#pragma unroll
    for (int w = 0; w < run.WORDS; w++)
      run.words[w] = tile[row_start(row) + i % RUNS * run.WORDS + w];
    if (left + row < shape.width && first < shape.height * CHANNELS)
      out.write<WRITE>(first, result_row_of(turn, left + row, shape), run);
  }
}
