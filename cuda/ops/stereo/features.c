#include "cuda/launch.h"

enum { TILE = 32, RUN = 4 };

static bool run(const Task *task, const char *kernel, i64 blocks, u64 *const *totals,
                const Plane *out) {
  Shape view = task->inputs[0].shape;
  return launch(&(Launch){
      .file = "stereo/features.cu",
      .kernel = kernel,
      .constants = {{"VIEW_TYPE", view.type},
                    {"VIEW_CHANNELS", view.channels},
                    {"TILE", TILE},
                    {"RUN", RUN}},
      .grid = {.blocks = {blocks, 2, 1}, .threads.x = TILE * TILE / RUN},
      .arguments = {&task->inputs[0].plane, &task->inputs[1].plane, (const void *)totals, out},
  });
}

static bool stereo_features(Task *task) {
  Shape view = task->inputs[0].shape;
  i64 tiles = (i64)CEIL_DIV(view.width, TILE) * CEIL_DIV(view.height, TILE);
  u64 *totals = task_scratch(task, 2 * sizeof *totals);
  return totals && gpu_fill(totals, 0, 2 * sizeof *totals) &&
         run(task, "measure_slopes", view.height, &totals, NULL) &&
         run(task, "stereo_features", tiles, &totals, &task->out);
}

CUDA_SCHEDULE(stereo_features, stereo_features);
