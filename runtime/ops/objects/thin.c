// From a mask to its skeleton.
#include "pixel/objects/thin.h"
#include "cpu/band.h"
#include <string.h>

// Gives the bits that changed in any of them.
SHARED u32 thin_words(const Thinning *thinning, const u32 *restrict from, u32 *restrict to,
                      int count) {
  u32 changed = 0;
  for (int i = 0; i < count; i++) {
    u32 removed = removable(from + i, thinning->columns + 2, thinning->round);
    to[i] = from[i] ^ removed;
    changed |= removed;
  }
  return changed;
}

// The band's rows are rows of tiles.
VECTORISED static void thin_tiles(Band *band) {
  const Thinning thinning = *(const Thinning *)band->context;
  for (int tile_y = band->first; tile_y < band->end; tile_y++)
    for (int tile_x = 0; tile_x < thinning.tiles_across; tile_x++) {
      if (tile_rests(&thinning, tile_x, tile_y))
        continue;
      int left = tile_x * THIN_TILE_COLUMNS, top = tile_y * THIN_TILE_ROWS;
      int columns = MIN(thinning.columns - left, THIN_TILE_COLUMNS);
      u32 changed = 0;
      for (int y = top; y < MIN(top + THIN_TILE_ROWS, thinning.rows); y++) {
        i64 first = in_margin(thinning.columns, left, y);
        changed |= thin_words(&thinning, thinning.from + first, thinning.to + first, columns);
      }
      if (changed)
        note_change(&thinning, tile_x, tile_y);
    }
}

static bool thin(Task *task) {
  i64 bytes = thinning_bytes(task->shape);
  void *memory = task_scratch(task, bytes);
  if (!memory)
    return false;
  Thinning thinning = thinning_in(memset(memory, 0, bytes), task->shape);
  for (int y = 0; y < thinning.rows; y++)
    for (int x = 0; x < thinning.columns; x++)
      thinning.from[in_margin(thinning.columns, x, y)] = mask_word(task->inputs[0].plane, x, y);
  for (; is_recent(&thinning, *thinning.latest); next_round(&thinning))
    if (!run_in_bands(task, thinning.tiles_down, 8LL * thinning.columns * THIN_TILE_ROWS, 0,
                      thin_tiles, &thinning))
      return false;
  for (int y = 0; y < thinning.rows; y++)
    memcpy(ROW(u32, task->out, y), thinning.from + in_margin(thinning.columns, 0, y),
           sizeof(u32) * thinning.columns);
  return true;
}

OPERATION(thin, .keep = true, .run_on_cpu = thin);
