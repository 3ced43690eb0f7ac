#include "ops/stereo/reproject.h"
#include "cpu/rows.h"

VECTORISED static void reproject_band(Band *band) {
  const Projection matrix = projection_of(band->task);
  int width = band->task->shape.width;
  Reader reader = reader_new(band, 0, width);
  for (int y = band->first; y < band->end; y++) {
    const f32 *disparities = read_row(&reader, 0, y, width);
    f32 *points = ROW(f32, band->task->out, y);
    for (int x = 0; x < width; x++)
      reproject_pixel(points + 3LL * x, &matrix, x, y, disparities[x]);
  }
}

static bool reproject(Task *task) {
  return run_in_bands(task, task->shape.height, row_samples(task->shape), 0, reproject_band, NULL);
}

// As a composition it would be two dozen nodes, which take longer to plan than a GPU to run.
OPERATION(reproject, .fused_inputs = 1, .prologue_limit = 24, .run_on_cpu = reproject);
