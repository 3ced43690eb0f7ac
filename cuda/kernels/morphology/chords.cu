// Any element, by the moves of pixel/window.h on a table in shared memory. Keys of 16 bits or fewer
// come in pairs, from two tiles one above the other, so that any offset is a whole number of words.
#include "morphology/cell.cuh"

constexpr int WARPS = THREADS / 32, LAYERS = BITS <= 16 ? 2 : 1;
constexpr int ROWS_EACH = ROWS / WARPS, COLUMNS_EACH = COLUMNS / 32;

SHARED void fill(Key *table, const Input0 &in, Shape shape, i64 x, i64 y, int columns, int rows,
                 Key flip) {
  int cells = CEIL_DIV(columns, CELL);
  u32 reciprocal = CEIL_DIV(1 << 24, cells);
#pragma unroll 2
  for (int i = threadIdx.x; i < cells * rows; i += THREADS) {
    int row = i * reciprocal >> 24, column = (i - row * cells) * CELL;
    Cell *to = (Cell *)(table + row * PITCH + column);
    Cell upper = read_cell(in, shape, x + column, y + row, flip);
    if constexpr (LAYERS == 1) {
      *to = upper;
    } else {
      Cell lower = read_cell(in, shape, x + column, y + row + ROWS, flip), pairs[2];
#pragma unroll
      for (int j = 0; j < CELL; j++)
        pairs[j / KEYS].keys[j % KEYS] = join_halves(upper.keys[key_index(j)], half_index(j),
                                                     lower.keys[key_index(j)], half_index(j));
      to[0] = pairs[0], to[1] = pairs[1];
    }
  }
}

// In place: a warp reads all of a row before it writes any.
SHARED void grow(Key *table, Move move, int columns, int rows) {
  constexpr int EACH = CEIL_DIV(PITCH, 32);
  int lane = threadIdx.x % 32;
  for (Key *row = table + threadIdx.x / 32 * PITCH + lane; row < table + rows * PITCH;
       row += WARPS * PITCH) {
    Key grown[EACH];
#pragma unroll
    for (int i = 0; i < EACH; i++)
      if (lane + 32 * i < columns)
        grown[i] = least(row[32 * i], row[32 * i + move.offsets[0] * CHANNELS]);
#pragma unroll
    for (int way = 1; way < 3; way++)
      if (way < move.count)
#pragma unroll
        for (int i = 0; i < EACH; i++)
          if (lane + 32 * i < columns)
            grown[i] = least(grown[i], row[32 * i + move.offsets[way] * CHANNELS]);
    __syncwarp();
#pragma unroll
    for (int i = 0; i < EACH; i++)
      if (lane + 32 * i < columns)
        row[32 * i] = grown[i];
  }
}

// Where result i of a thread is, from its first.
FOLDED int own_offset(int i) { return i / COLUMNS_EACH * WARPS * PITCH + i % COLUMNS_EACH * 32; }

SHARED void run_moves(Key *table, const Window &window, int lead) {
  constexpr int OWN = ROWS_EACH * COLUMNS_EACH;
  Key results[OWN], *own = table + threadIdx.x / 32 * PITCH + threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < OWN; i++)
    results[i] = -1;
  int columns = lead + COLUMNS + window.reach_x * CHANNELS;
  for (int m = 0; m < window.stages[0].end; m++) {
    Move move = window.moves[m];
    if (move.kind == TAP) {
      const Key *tapped = own + lead + move.offsets[0] * CHANNELS + move.offsets[1] * PITCH;
#pragma unroll
      for (int i = 0; i < OWN; i++)
        results[i] = least(results[i], tapped[own_offset(i)]);
    } else {
      columns -= window.moves[m].offsets[move.count - 1] * CHANNELS;
      __syncthreads();
      grow(table, move, columns, ROWS + window.reach_y);
      __syncthreads();
    }
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < OWN; i++)
    own[own_offset(i)] = results[i];
}

// Cell number `c` of one layer.
SHARED Cell cell_of(const Cell *cells, int c, int layer) {
  if constexpr (LAYERS == 1)
    return cells[c];
  Cell pairs[2] = {cells[0], cells[1]}, cell;
#pragma unroll
  for (int k = 0; k < KEYS; k++) {
    int low = low_sample(k), high = high_sample(k);
    cell.keys[k] = join_halves(pairs[low / KEYS].keys[low % KEYS], layer,
                               pairs[high / KEYS].keys[high % KEYS], layer);
  }
  return cell;
}

// Input1, the result so far, is read only if FOLD is set.
KERNEL __launch_bounds__(THREADS)
    erode_chords(Shape shape, const __grid_constant__ Window window,
                 const __grid_constant__ Input0 in, const __grid_constant__ Input1 earlier,
                 const __grid_constant__ Output out) {
  extern __shared__ Cell memory[];
  Key *table = memory->keys;
  int x = blockIdx.x * COLUMNS, y = block_y() * ROWS * LAYERS;
  if (y >= out.out.shape.height)
    return;
  i64 start = x + (i64)window.left * CHANNELS;
  int lead = start & (CELL - 1);
  Key flip = flip_for(window.stages[0].dilate);
  fill(table, in, shape, start - lead, (i64)y + window.top,
       lead + COLUMNS + window.reach_x * CHANNELS, ROWS + window.reach_y, flip);
  __syncthreads();
  run_moves(table, window, lead);
  __syncthreads();

#pragma unroll 1
  for (int i = threadIdx.x * WRITE; i < ROWS * COLUMNS; i += THREADS * WRITE) {
    int column = i % COLUMNS, row = i / COLUMNS;
#pragma unroll
    for (int layer = 0, out_y = y + row; layer < LAYERS; layer++, out_y += ROWS) {
      if (x + column >= row_samples(out.out.shape) || out_y >= out.out.shape.height)
        break;
      Cell cells[CELLS_PER_WRITE];
#pragma unroll
      for (int c = 0; c < CELLS_PER_WRITE; c++) {
        cells[c] = cell_of((const Cell *)(table + row * PITCH + column), c, layer);
        if (FOLD && x + column + c * CELL < row_samples(out.out.shape))
          cells[c] =
              least(cells[c], to_cell(earlier.read<CELL>(x + column + c * CELL, out_y), flip));
      }
      out.write<WRITE>(x + column, out_y, to_run(cells, flip));
    }
  }
}
