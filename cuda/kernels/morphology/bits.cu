// Several windows in a row on bits, by the moves of pixel/window.h. A warp holds 32 words of some
// rows in registers. Bits move along a row by shuffles, and between rows through shared memory.
#include "morphology/cell.cuh"

constexpr int EACH = ROWS * 32 / THREADS; // Rows of a thread.

#define FOR_EACH_ROW(r) _Pragma("unroll") for (int r = 0; r < EACH; r++)

// The word that starts `distance` bits further along the row: under 32 if NEAR is set.
SHARED u32 further(u32 word, int distance) {
  u32 low = NEAR ? word : __shfl_down_sync(~0U, word, distance / 32);
  return __funnelshift_r(low, __shfl_down_sync(~0U, word, NEAR ? 1 : distance / 32 + 1), distance);
}

// `column` is the thread's first word of the table.
SHARED void publish(u32 *column, const u32 (&own)[EACH], int distance) {
  __syncthreads();
  if (distance)
    FOR_EACH_ROW(r) column[32 * r] = further(own[r], distance);
  else
    FOR_EACH_ROW(r) column[32 * r] = own[r];
  __syncthreads();
}

SHARED void fold(u32 (&into)[EACH], const u32 *column, int rows_down) {
  FOR_EACH_ROW(r) into[r] &= column[32 * (r + rows_down)];
}

SHARED void run_stage(u32 *column, u32 (&own)[EACH], const Move *move, const Move *end, bool taps) {
  u32 result[EACH];
  FOR_EACH_ROW(r) result[r] = ~0U;
  for (int published = -1; move < end; move++) {
    int distance = move->offsets[0] * CHANNELS;
    if (move->kind == GROW_X) {
      FOR_EACH_ROW(r) own[r] &= further(own[r], distance);
      published = -1;
    } else if (move->kind == GROW_Y) {
      publish(column, own, 0);
#pragma unroll 1
      for (int way = 0; way < move->count; way++)
        fold(own, column, move->offsets[way]);
    } else if (TAPS) {
      if (published != distance)
        publish(column, own, published = distance);
      fold(result, column, move->offsets[1]);
    }
  }
  if (TAPS && taps)
    FOR_EACH_ROW(r) own[r] = result[r];
}

// Input1, the result so far, is read only if FOLD is set. A block makes `tile_words` by
// `tile_rows`.
KERNEL __launch_bounds__(THREADS, BLOCKS)
    erode_bits(Shape shape, const __grid_constant__ Window window, int across, int tile_words,
               int tile_rows, const __grid_constant__ Input0 in,
               const __grid_constant__ Input1 earlier, const __grid_constant__ Output out) {
  // Rows past the tile are read, and only reach results that are not written.
  extern __shared__ u32 table[];
  int lane = threadIdx.x % 32, first_row = threadIdx.x / 32 * EACH;
  int out_x = tile_column(across) * tile_words * 32, out_y = tile_row(across) * tile_rows,
      samples = row_samples(shape);
  i64 x = out_x + 32 * lane + (i64)window.left * CHANNELS;
  int y = out_y + first_row + window.top;
  u32 own[EACH], *column = table + first_row * 32 + lane;

  int read_x = CLAMP(x, -32, samples);
#pragma unroll(PLAIN_INPUT ? EACH : 2)
  for (int r = 0; r < EACH; r++)
    (PLAIN_INPUT ? own[r] : column[32 * r]) =
        in.read<32>(read_x, nearest_row(shape, y + r)).words[0];
  if (!PLAIN_INPUT)
    FOR_EACH_ROW(r) own[r] = column[32 * r];

  u32 flipped = 0;
  for (int s = 0, first_move = 0; s < window.stage_count; first_move = window.stages[s++].end) {
    const Stage &stage = window.stages[s];
    u32 flip = flip_for(stage.dilate),
        outside = ones_outside(CLAMP(-x, 0, 32), CLAMP(samples - x, 0, 32)).words[0];
    FOR_EACH_ROW(r) own[r] = (u32)(y + r) < shape.height ? own[r] ^ flipped ^ flip | outside : ~0U;
    run_stage(column, own, window.moves + first_move, window.moves + stage.end, stage.taps);
    flipped = flip, x -= stage.left * CHANNELS, y -= stage.top;
  }
  publish(column, own, 0);

  // As many samples a thread as keep the epilogue's stores together.
  constexpr int N = CLAMP(128 / type_bits(Output::TYPE), 8, 32);
  int rows = MIN(tile_rows, out.out.shape.height - out_y),
      columns = MIN(32 * tile_words, row_samples(out.out.shape) - out_x);
  for (int i = lane * N; i < columns; i += 32 * N)
#pragma unroll(N == 32 ? 4 : 1)
    for (int row = threadIdx.x / 32; row < rows; row += THREADS / 32) {
      u32 word = table[32 * row + i / 32] >> i % 32;
      if (FOLD)
        word &= earlier.read<N>(out_x + i, out_y + row).words[0] ^ flipped;
      out.write<N>(out_x + i, out_y + row, {{word ^ flipped}});
    }
}
