// A rectangle. Each thread slides down a column of cells, straight from memory. The block
// transposes the result into shared memory, where a cell holds several rows of one column, and
// slides along that in the same way. Only the size of a slide's groups, GROUP_X and GROUP_Y, is
// compiled in.
#include "morphology/cell.cuh"

constexpr int BANDS = ROWS / CELL; // Of rows that share their transposed cells.
constexpr int SPAN = 16;           // Pixels that a thread slides along.

// A gap after every eight cells spreads threads over the banks.
FOLDED int spaced(int x) { return x + (x >> 3); }
constexpr int PITCH = spaced(THREADS * CELL) + (CHANNELS == 1 ? 1 : 4);

// Row `row` of the transpose of CELL cells.
SHARED Cell transposed(const Cell *cells, int row) {
  Cell out;
#pragma unroll
  for (int k = 0; k < KEYS; k++) {
    int low = low_sample(k), high = high_sample(k);
    if constexpr (BITS <= 16)
      out.keys[k] = join_halves(cells[low].keys[key_index(row)], half_index(row),
                                cells[high].keys[key_index(row)], half_index(row));
    else
      out.keys[k] = cells[k].keys[row];
  }
  return out;
}

SHARED void slide_down(Cell *tile, const Input0 &in, Shape shape, int x, int top, int height,
                       Key flip) {
  Cell rows[ROWS];
  int inside = x < 0 ? 0 : row_samples(shape) - x;
  // A window that leaves the image holds the edge row, so repeating that row changes nothing.
  if (inside > 0)
    slide<GROUP_Y>(rows, height, [&](int i) {
      return to_cell(in.read<CELL>(x, nearest_row(shape, top + i)), flip);
    });
  tile += spaced(threadIdx.x * CELL);
#pragma unroll
  for (int band = 0; band < BANDS; band++)
#pragma unroll
    for (int i = 0; i < CELL; i++)
      tile[band * PITCH + i] = transposed(rows + band * CELL, i);
  for (int i = MAX(inside, 0); i < CELL; i++)
    for (int band = 0; band < BANDS; band++)
      tile[band * PITCH + i] = nothing();
}

SHARED void slide_across(Cell *tile, int samples, int lead, int width) {
  constexpr int STRIDE =
      MIN(CHANNELS, NARROW_CHANNELS); // A wide image's rectangle is one pixel across.
  int item = threadIdx.x / BANDS, span = item / STRIDE, channel = item % STRIDE;
  bool active = span * SPAN * STRIDE < samples;
  tile += threadIdx.x % BANDS * PITCH + span * spaced(SPAN * STRIDE);
  Cell columns[SPAN];
  if (active)
    slide<GROUP_X>(columns, width,
                   [&](int i) { return tile[spaced(lead + channel + i * STRIDE)]; });
  __syncthreads();
  if (active)
#pragma unroll
    for (int i = 0; i < SPAN; i++)
      tile[spaced(channel + i * STRIDE)] = columns[i];
}

SHARED void write_bands(const Cell *tile, const Output &out, int x, int top, Key flip) {
  tile += spaced(threadIdx.x * WRITE);
#pragma unroll 1
  for (int y = top; y < MIN(top + ROWS, out.out.shape.height); y += CELL, tile += PITCH) {
    Cell columns[WRITE], row[CELLS_PER_WRITE];
#pragma unroll
    for (int i = 0; i < WRITE; i++)
      columns[i] = tile[i];
    write_rows<WRITE, CELL>(out, x, y, 0, out.out.shape.height, [&](int r) {
#pragma unroll
      for (int i = 0; i < CELLS_PER_WRITE; i++)
        row[i] = transposed(columns + i * CELL, r);
      return to_run(row, flip);
    });
  }
}

// A block makes ROWS rows of `tile_samples` samples.
KERNEL __launch_bounds__(THREADS, BLOCKS)
    erode_rect(Shape shape, Stage stage, int columns, int tile_samples,
               const __grid_constant__ Input0 in, const __grid_constant__ Output out) {
  __shared__ Cell tile[BANDS * PITCH];
  int x = tile_column(columns) * tile_samples, y = tile_row(columns) * ROWS;
  int samples = MIN(tile_samples, row_samples(out.out.shape) - x);
  int start = x + stage.left * CHANNELS, lead = start & (CELL - 1);
  Key flip = flip_for(stage.dilate);
  if (threadIdx.x * CELL < lead + samples + stage.reach_x * CHANNELS)
    slide_down(tile, in, shape, start - lead + threadIdx.x * CELL, y + stage.top, stage.reach_y + 1,
               flip);
  __syncthreads();
  slide_across(tile, samples, lead, stage.reach_x + 1);
  __syncthreads();
  if (threadIdx.x * WRITE < samples)
    write_bands(tile, out, x + threadIdx.x * WRITE, y, flip);
}
