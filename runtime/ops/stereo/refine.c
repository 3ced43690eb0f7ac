#include "ops/stereo/refine.h"
#include "cpu/band.h"
#include <string.h>

VECTORISED static void refine_band(Band *band) {
  const Refinement filter = refinement_of(band->task);
  int width = band->task->shape.width;
  u8 *marks = band_scratch(band, width);
  for (int y = band->first; y < band->end; y++) {
    f32 *restrict out = ROW(f32, band->task->out, y);
    memcpy(out, ROW(f32, filter.disparity, y + filter.radius) + filter.radius, width * sizeof(f32));
    INDEPENDENT
    for (int x = 0; x < width; x++)
      marks[x] = near_step(&filter, x, y);
    int count = width < LONGEST_RUN ? 1 : LONGEST_RUN;
    for (const u8 *mark = marks; (mark = memchr(mark, 1, marks + width - mark));) {
      int x = MIN((int)(mark - marks), width - count);
      if (count == 1)
        refine_run(out, &filter, x, y, 1);
      else
        refine_run(out, &filter, x, y, LONGEST_RUN);
      mark = marks + x + count;
    }
  }
}

static bool refine_disparity(Task *task) {
  i64 side = 2 * int_parameter(task, "radius") + 1;
  return run_in_bands(task, task->shape.height, task->shape.width * side * side, 0, refine_band,
                      NULL);
}

OPERATION(refine_disparity, .run_on_cpu = refine_disparity);
