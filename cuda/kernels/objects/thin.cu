#include "pixel/objects/thin.h"

KERNEL copy_in(Thinning thinning, Plane mask) {
  int x = thread_x(), y = thread_y();
  if (x < thinning.columns && y < thinning.rows)
    thinning.from[in_margin(thinning.columns, x, y)] = mask_word(mask, x, y);
}

// A block for each tile, and a thread for THREAD_ROWS words above one another.
KERNEL thin_tiles(Thinning thinning, Plane) {
  int tile_x = blockIdx.x % thinning.tiles_across, tile_y = blockIdx.x / thinning.tiles_across;
  // The threads may disagree, if a neighbour changes now. Then either answer is right.
  if (tile_rests(&thinning, tile_x, tile_y))
    return;
  int x = tile_x * THIN_TILE_COLUMNS + threadIdx.x;
  int top = tile_y * THIN_TILE_ROWS + threadIdx.y * THREAD_ROWS;
  if (x >= thinning.columns || top >= thinning.rows)
    return;
  u32 kept[THREAD_ROWS], changed = 0;
#pragma unroll
  for (int i = 0; i < THREAD_ROWS; i++) {
    const u32 *word =
        thinning.from + in_margin(thinning.columns, x, MIN(top + i, thinning.rows - 1));
    u32 removed = removable(&thinning, word);
    kept[i] = *word ^ removed, changed |= removed;
  }
#pragma unroll
  for (int i = 0; i < THREAD_ROWS; i++)
    if (top + i < thinning.rows)
      thinning.to[in_margin(thinning.columns, x, top + i)] = kept[i];
  if (changed)
    note_change(&thinning, tile_x, tile_y);
}

KERNEL copy_out(Thinning thinning, Plane out) {
  int x = thread_x(), y = thread_y();
  if (x < thinning.columns && y < thinning.rows)
    ROW(u32, out, y)[x] = thinning.from[in_margin(thinning.columns, x, y)];
}
