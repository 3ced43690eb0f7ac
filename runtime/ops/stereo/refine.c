#include "ops/stereo/refine.h"
#include "cpu/band.h"

VECTORISED static void refine_band(Band *band) {
  Refinement filter = refinement_of(band->task);
  Plane out = band->task->out;
  for (int y = band->first; y < band->end; y++)
    for (int x = 0; x < out.shape.width; x++) {
      Choices choices = choices_at(&filter, x, y);
      ROW(f32, out, y)[x] = near_step(&choices) ? best_choice(&filter, x, y) : choices.own;
    }
}

static bool refine_disparity(Task *task) {
  i64 side = 2 * int_parameter(task, "radius") + 1;
  return run_in_bands(task, task->shape.height, task->shape.width * side * side, 0, refine_band,
                      NULL);
}

OPERATION(refine_disparity, .run_on_cpu = refine_disparity);
