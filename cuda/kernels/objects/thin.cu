#include "pixel/objects/thin.h"

KERNEL copy_in(Thinning thinning, Plane mask) {
  int x = thread_x(), y = thread_y();
  if (x < thinning.columns && y < thinning.rows)
    thinning.from[in_margin(thinning.columns, x, y)] = mask_word(mask, x, y);
}

// A block takes a tile through STEPS steps, with a word more on either side and STEPS rows more
// above and below. What lies around that is held still, an error that moves in by only a pixel a
// step. A thread takes THREAD_ROWS words above one another.
constexpr int COLUMNS = THIN_TILE_COLUMNS + 2, ROWS = THIN_TILE_ROWS + 2 * STEPS;
static_assert(STEPS % 2 == 0 && STEPS < WORD_PIXELS && STEPS % THREAD_ROWS == 0);

KERNEL __launch_bounds__(COLUMNS *ROWS / THREAD_ROWS) thin_tiles(Thinning thinning, Plane) {
  __shared__ u32 copies[2][1 + (ROWS + 2) * COLUMNS + 1];
  int tile_x = blockIdx.x % thinning.tiles_across, tile_y = blockIdx.x / thinning.tiles_across;
  // The threads may disagree, if a neighbour changes now. Then either answer is right.
  if (__syncthreads_or(tile_rests(&thinning, tile_x, tile_y)))
    return;
  int column = threadIdx.x, row = threadIdx.y * THREAD_ROWS,
      first = 1 + (row + 1) * COLUMNS + column;
  int x = tile_x * THIN_TILE_COLUMNS + column - 1, top = tile_y * THIN_TILE_ROWS + row - STEPS;
  auto inside = [&](int i) { return (u32)x < thinning.columns && (u32)(top + i) < thinning.rows; };
#pragma unroll
  for (int i = -1; i <= THREAD_ROWS; i++)
    if (i < 0 ? row == 0 : i < THREAD_ROWS || row + i == ROWS)
      copies[0][first + i * COLUMNS] = copies[1][first + i * COLUMNS] =
          inside(i) ? thinning.from[in_margin(thinning.columns, x, top + i)] : 0;
  __syncthreads();

  u32 loose = column == 0 ? ~1U : column == COLUMNS - 1 ? ~0U >> 1 : ~0U, changed = 0;
  for (int done = 0; done < STEPS; done += 2) {
    u32 removed = 0;
#pragma unroll
    for (int step = 1; step <= 2; step++) {
      const u32 *from = copies[step - 1] + first;
      u32 kept[THREAD_ROWS];
#pragma unroll
      for (int i = 0; i < THREAD_ROWS; i++) {
        u32 pixels = removable(from + i * COLUMNS, COLUMNS, step) & loose;
        kept[i] = from[i * COLUMNS] ^ pixels, removed |= pixels;
      }
#pragma unroll
      for (int i = 0; i < THREAD_ROWS; i++)
        copies[step % 2][first + i * COLUMNS] = kept[i];
      if (step == 1)
        __syncthreads();
    }
    changed |= removed;
    if (!__syncthreads_or(removed))
      break;
  }

  if (loose != ~0U || row < STEPS || row >= STEPS + THIN_TILE_ROWS)
    return;
#pragma unroll
  for (int i = 0; i < THREAD_ROWS; i++)
    if (inside(i))
      thinning.to[in_margin(thinning.columns, x, top + i)] = copies[0][first + i * COLUMNS];
  if (changed)
    note_change(&thinning, tile_x, tile_y);
}

KERNEL copy_out(Thinning thinning, Plane out) {
  int x = thread_x(), y = thread_y();
  if (x < thinning.columns && y < thinning.rows)
    ROW(u32, out, y)[x] = thinning.from[in_margin(thinning.columns, x, y)];
}
