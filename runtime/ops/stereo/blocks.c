// Block matching: running sums of the matching costs, down the columns and then along the row. The
// block repeats the costs at the image's edge.
#include "ops/stereo/costs.h"
#include "ops/stereo/search.h"
#include <string.h>

enum { STRIP = 128 };

// Replaces a row of costs that the sums hold.
VECTORISED static void exchange(u16 *restrict sums, u8 *restrict held, const u8 *fresh, i64 count) {
  for (i64 i = 0; i < count; i++) {
    sums[i] += fresh[i] - held[i];
    held[i] = fresh[i];
  }
}

// `columns` has `width` pixels, and the first result is centred on pixel `first` of them.
VECTORISED static void sum_across(u16 *restrict sums, const u16 *columns, int width, int first,
                                  int pixels, int radius, i64 count) {
#define COLUMN(x) (columns + CLAMP(first + (x), 0, width - 1) * count)
  memset(sums, 0, count * sizeof *sums);
  for (int x = -radius; x <= radius; x++)
    for (int d = 0; d < count; d++)
      sums[d] += COLUMN(x)[d];
  for (int x = 1; x < pixels; x++) {
    const u16 *entering = COLUMN(x + radius), *leaving = COLUMN(x - radius - 1);
    const u16 *before = sums + (x - 1) * count;
    u16 *restrict after = sums + x * count;
    for (int d = 0; d < count; d++)
      after[d] = before[d] + entering[d] - leaving[d];
  }
#undef COLUMN
}

static void blocks_band(Band *band) {
  const Task *task = band->task;
  Search search = search_of(task);
  int block = int_parameter(task, "block"), radius = block / 2, width = task->shape.width;
  CostRows rows = cost_rows_new(band, task->inputs[0].plane, search.lowest, search.count);
  i64 most = (i64)MIN(STRIP + 2 * radius, width) * search.count;
  u8 *ring = band_scratch(band, block * most), *fresh = band_scratch(band, most);
  u16 *columns = band_scratch(band, 2 * most), *sums = band_scratch(band, 2 * most);
  for (int x = 0; x < width; x += STRIP) {
    int pixels = MIN(STRIP, width - x), left = MAX(x - radius, 0);
    int span = MIN(x + pixels + radius, width) - left;
    memset(ring, 0, block * most);
    memset(columns, 0, 2 * most);
    for (int y = band->first - 2 * radius; y < band->end; y++) {
      cost_row(&rows, fresh, left, CLAMP(y + radius, 0, task->shape.height - 1), span);
      exchange(columns, ring + (y + block) % block * most, fresh, (i64)span * search.count);
      if (y < band->first)
        continue;
      sum_across(sums, columns, span, x - left, pixels, radius, search.count);
      choose_winners(ROW(Winner, task->out, y) + x, search, sums, pixels);
    }
  }
}

static bool match_blocks(Task *task) {
  return run_in_bands(task, task->shape.height, (i64)task->shape.width * search_of(task).count,
                      int_parameter(task, "block") - 1, blocks_band, NULL);
}

// From features to winners.
OPERATION(match_blocks, .run_on_cpu = match_blocks);
