// An element that is compiled in, all in registers. A warp walks down a strip, a cell to a lane. It
// folds the chords of two rows at a time into the results that are under way, and finishes two.
#include "morphology/cell.cuh"

// A chord takes the least of an earlier one inside it, `inner`, and of its other cells.
struct Chord {
  int x, y, length, inner;
};
constexpr int COUNT = sizeof CHORDS / sizeof(Chord);

FOLDED Chord chord(int i) {
  return i < 0 ? Chord{}
               : Chord{CHORDS[4 * i], CHORDS[4 * i + 1], CHORDS[4 * i + 2], CHORDS[4 * i + 3]};
}

FOLDED bool is_first_in_row(int i) {
  for (int j = 0; j < i; j++)
    if (chord(j).y == chord(i).y)
      return false;
  return true;
}

// What one row of the image gives to a window, for each row of the element that may lie on it.
struct Row {
  Cell under[HEIGHT];
};

template <int I = 0>
SHARED void add_chords(Row &row, Cell (&chords)[COUNT], const u32 *words) {
  constexpr Chord own = chord(I), inner = own.inner < 0 ? Chord{own.x, 0, 1} : chord(own.inner);
  constexpr int BEFORE = inner.x - own.x, REST = own.length - inner.length;
  constexpr bool FIRST = is_first_in_row(I);
  auto other = [&](int i) {
    return cell_at(words, LEAD + (own.x + i + (i < BEFORE ? 0 : inner.length)) * CHANNELS);
  };
  if constexpr (own.inner < 0)
    chords[I] = cell_at(words, LEAD + own.x * CHANNELS);
  else
    chords[I] = chords[own.inner];
#pragma unroll
  for (int i = 0; i < REST; i += 2)
    chords[I] =
        i + 1 < REST ? least(chords[I], other(i), other(i + 1)) : least(chords[I], other(i));
  row.under[own.y] = FIRST ? Cell(chords[I]) : least(row.under[own.y], chords[I]);
  if constexpr (I + 1 < COUNT)
    add_chords<I + 1>(row, chords, words);
}

SHARED Row row_of(Packed keys) {
  constexpr int WORDS = Packed::WORDS;
  u32 words[(HALO + 1) * WORDS];
#pragma unroll
  for (int i = 0; i < (HALO + 1) * WORDS; i++)
    words[i] = i < WORDS ? keys.words[i] : __shfl_down_sync(~0U, keys.words[i % WORDS], i / WORDS);
  Row row;
#pragma unroll
  for (int y = 0; y < HEIGHT; y++)
    row.under[y] = nothing();
  Cell chords[COUNT];
  add_chords(row, chords, words);
  return row;
}

// under_way[y] has seen the rows of its window up to y, so the last two are finished.
SHARED void take_rows(Cell (&under_way)[HEIGHT + 1], const Row &upper, const Row &lower) {
#pragma unroll
  for (int y = HEIGHT; y >= 0; y--)
    under_way[y] = y == HEIGHT ? least(under_way[y - 2], upper.under[y - 1])
                   : y > 1     ? least(under_way[y - 2], upper.under[y - 1], lower.under[y])
                   : y == 1    ? least(upper.under[0], lower.under[1])
                               : Cell(lower.under[0]);
}

// Joins the cells of neighbouring lanes, if a write takes several.
SHARED Run<TYPE, WRITE> to_write(Cell own, Key flip) {
  Cell cells[CELLS_PER_WRITE] = {own};
#pragma unroll
  for (int k = KEYS; k < CELLS_PER_WRITE * KEYS; k++)
    cells[k / KEYS].keys[k % KEYS] = __shfl_down_sync(~0U, own.keys[k % KEYS], k / KEYS);
  return to_run(cells, flip);
}

// The first LANES lanes of a warp make `tile_rows` results each. Loads run AHEAD rows ahead.
KERNEL __launch_bounds__(THREADS, BLOCKS)
    erode_small(Shape shape, Stage stage, int columns, int tile_rows,
                const __grid_constant__ Input0 in, const __grid_constant__ Output out) {
  int first = (tile_column(columns) * THREADS + threadIdx.x) / 32 * LANES * CELL;
  int lane = threadIdx.x % 32, x = first + lane * CELL;
  int top = tile_row(columns) * tile_rows, rows = MIN(tile_rows, out.out.shape.height - top);
  if (first >= row_samples(out.out.shape))
    return;
  bool writes = lane < LANES && lane % CELLS_PER_WRITE == 0 && x < row_samples(out.out.shape);
  Column<> column(in, shape, x + (u32)stage.left * CHANNELS - LEAD);
  u32 from_y = (u32)top + stage.top;
  Key flip = flip_for(stage.dilate);
  Cell under_way[HEIGHT + 1] = {};
  Packed loaded[AHEAD];
#pragma unroll
  for (int i = 0; i < AHEAD; i++)
    loaded[i] = column.samples(from_y + i);

#pragma unroll 1
  for (int row = 1 - HEIGHT; row < rows; row += AHEAD) {
    Packed keys[AHEAD];
    Run<TYPE, WRITE> results[AHEAD];
#pragma unroll
    for (int i = 0; i < AHEAD; i++, from_y++)
      keys[i] = column.keys(loaded[i], from_y, flip), loaded[i] = column.samples(from_y + AHEAD);
#pragma unroll
    for (int i = 0; i < AHEAD; i += 2) {
      take_rows(under_way, row_of(keys[i]), row_of(keys[i + 1]));
      results[i] = to_write(under_way[HEIGHT], flip);
      results[i + 1] = to_write(under_way[HEIGHT - 1], flip);
    }
    write_rows<WRITE, AHEAD>(out, writes ? x : 0, top + row, top, writes ? rows : 0,
                             [&](int i) { return results[i]; });
  }
}
