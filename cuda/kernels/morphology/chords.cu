// Any element, by the moves of pixel/window.h on a table in shared memory, whose reads bound its
// speed. A word holds narrow keys from several tiles, one above the other, so that any offset is a
// whole number of words.
#include "morphology/cell.cuh"

constexpr int WARPS = THREADS / 32, LAYERS = MAX(32 / BITS, 1);
constexpr int ROWS_EACH = ROWS / WARPS, COLUMNS_EACH = COLUMNS / 32;

// An entry of the table in registers, where bytes take two words as they do in a cell.
struct Entry {
  Key odd = -1, even = -1;

  SHARED void take(Key a, Key b) {
    odd = least(odd, a, b);
    if (BITS == 8)
      even = least(even, a << 8, b << 8);
  }
  SHARED Key packed() const { return BITS == 8 ? __byte_perm(even, odd, 0x7351) : odd; }
};

// Turns a word of each layer into an entry for each of their columns, and back.
SHARED void interleave(u32 *words) {
#pragma unroll
  for (int step = LAYERS / 2; step; step /= 2)
#pragma unroll
    for (int i = 0; i < LAYERS; i++)
      if (bool halves = step == LAYERS / 2; !(i & step)) {
        u32 a = words[i], b = words[i + step];
        words[i] = __byte_perm(a, b, halves ? 0x5410 : 0x6240);
        words[i + step] = __byte_perm(a, b, halves ? 0x7632 : 0x7351);
      }
}

// The entries of a cell's columns. Word w of a layer's keys is at w * LAYERS + layer.
typedef Vector<u32, Packed::WORDS * LAYERS> Entries;

SHARED Entries interleaved(Entries entries) {
#pragma unroll
  for (int w = 0; w < Packed::WORDS; w++)
    interleave(entries.at + w * LAYERS);
  return entries;
}

SHARED void fill(Key *table, const Input0 &in, Shape shape, i64 x, i64 y, int columns, int rows,
                 Key flip) {
  int cells = CEIL_DIV(columns, CELL);
  u32 reciprocal = CEIL_DIV(1 << 24, cells);
#pragma unroll 2
  for (int i = threadIdx.x; i < cells * rows; i += THREADS) {
    int row = i * reciprocal >> 24, column = (i - row * cells) * CELL;
    Entries entries;
#pragma unroll
    for (int layer = 0; layer < LAYERS; layer++) {
      Packed keys = Column<>(in, shape, x + column).keys(y + row + layer * ROWS, flip);
#pragma unroll
      for (int w = 0; w < Packed::WORDS; w++)
        entries.at[w * LAYERS + layer] = keys.words[w];
    }
    *(Entries *)(table + row * PITCH + column) = interleaved(entries);
  }
}

// In place: a warp reads all of a row before it writes any.
SHARED void grow(Key *table, Move move, int columns, int rows) {
  constexpr int EACH = CEIL_DIV(PITCH, 32);
  int lane = threadIdx.x % 32;
  int second = move.offsets[1] * CHANNELS,
      last = move.count > 2 ? move.offsets[2] * CHANNELS : second;
  for (Key *row = table + threadIdx.x / 32 * PITCH + lane; row < table + rows * PITCH;
       row += WARPS * PITCH) {
    Entry grown[EACH];
#pragma unroll
    for (int i = 0; i < EACH; i++)
      if (lane + 32 * i < columns)
        grown[i].take(row[32 * i], row[32 * i + move.offsets[0] * CHANNELS]);
    if (move.count > 1)
#pragma unroll
      for (int i = 0; i < EACH; i++)
        if (lane + 32 * i < columns)
          grown[i].take(row[32 * i + second], row[32 * i + last]);
    __syncwarp();
#pragma unroll
    for (int i = 0; i < EACH; i++)
      if (lane + 32 * i < columns)
        row[32 * i] = grown[i].packed();
  }
}

// Where result i of a thread is, from its first.
FOLDED int own_offset(int i) { return i / COLUMNS_EACH * WARPS * PITCH + i % COLUMNS_EACH * 32; }

SHARED void run_moves(Key *table, const Window &window, int lead) {
  constexpr int OWN = ROWS_EACH * COLUMNS_EACH;
  Key *own = table + threadIdx.x / 32 * PITCH + threadIdx.x % 32;
  auto tapped = [&](Move tap) {
    return own + lead + tap.offsets[0] * CHANNELS + tap.offsets[1] * PITCH;
  };
  Entry results[OWN];
  int columns = lead + COLUMNS + window.reach_x * CHANNELS, end = window.stages[0].end;
  for (int m = 0; m < end; m++) {
    Move move = window.moves[m];
    if (move.kind == TAP) { // Two at a time, or one twice.
      m += m + 1 < end && window.moves[m + 1].kind == TAP;
      const Key *first = tapped(move), *second = tapped(window.moves[m]);
#pragma unroll
      for (int i = 0; i < OWN; i++)
        results[i].take(first[own_offset(i)], second[own_offset(i)]);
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
    own[own_offset(i)] = results[i].packed();
}

// One layer of the cell whose entries start here.
SHARED Cell cell_of(const Key *start, int layer) {
  Entries entries = interleaved(*(const Entries *)start);
  Packed keys;
#pragma unroll
  for (int w = 0; w < Packed::WORDS; w++)
    keys.words[w] = entries.at[w * LAYERS + layer];
  return cell_at(keys.words, 0);
}

// Input1, the result so far, is read only if FOLD is set.
KERNEL __launch_bounds__(THREADS, 2)
    erode_chords(Shape shape, const __grid_constant__ Window window, int columns,
                 const __grid_constant__ Input0 in, const __grid_constant__ Input1 earlier,
                 const __grid_constant__ Output out) {
  extern __shared__ Cell memory[];
  Key *table = memory->keys;
  int x = tile_column(columns) * COLUMNS, y = tile_row(columns) * ROWS * LAYERS;
  int height = out.out.shape.height;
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
    if (x + column >= row_samples(out.out.shape))
      continue;
    write_rows<WRITE, LAYERS, ROWS>(out, x + column, y + row, 0, height, [&](int layer) {
      Cell cells[CELLS_PER_WRITE];
#pragma unroll
      for (int c = 0, at = column; c < CELLS_PER_WRITE; c++, at += CELL) {
        cells[c] = cell_of(table + row * PITCH + at, layer);
        if (int down = MIN(y + row + layer * ROWS, height - 1);
            FOLD && (!c || x + at < row_samples(out.out.shape)))
          cells[c] = least(cells[c], to_cell(earlier.read<CELL>(x + at, down), flip));
      }
      return to_run(cells, flip);
    });
  }
}
