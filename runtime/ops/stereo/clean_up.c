#include "cpu/band.h"
#include "pixel/stereo/winner.h"
#include <string.h>

static void check_band(Band *band) {
  const Task *task = band->task;
  int width = task->shape.width, lowest = int_parameter(task, "min_disparity");
  u32 *claims = parameter(task, "lr_check") ? band_scratch(band, width * (i64)sizeof(u32)) : NULL;
  for (int y = band->first; y < band->end; y++) {
    const Winner *winners = ROW(Winner, task->inputs[0].plane, y);
    if (claims)
      memset(claims, 0xFF, width * sizeof(u32));
    for (int x = 0; claims && x < width; x++) {
      int column = claimed_column(winners[x], x, lowest, width);
      if (column >= 0)
        claims[column] = MIN(claims[column], winners[x].rank);
    }
    for (int x = 0; x < width; x++)
      ROW(f32, task->out, y)[x] = checked_disparity(winners[x], x, lowest, width, claims);
  }
}

static bool check_winners(Task *task) {
  return run_in_bands(task, task->shape.height, 8LL * task->shape.width, 0, check_band, NULL);
}

// From winners to disparities.
OPERATION(check_winners, .keep = true, .run_on_cpu = check_winners);

static void fill_band(Band *band) {
  const Task *task = band->task;
  for (int y = band->first; y < band->end; y++)
    fill_span(ROW(f32, task->out, y), ROW(f32, task->inputs[0].plane, y), task->shape.width,
              unknown_disparity(), unknown_disparity());
}

static bool fill_rows(Task *task) {
  return run_in_bands(task, task->shape.height, 4LL * task->shape.width, 0, fill_band, NULL);
}

OPERATION(fill_rows, .run_on_cpu = fill_rows);
