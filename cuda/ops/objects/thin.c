#include "pixel/objects/thin.h"
#include "cuda/launch.h"

enum { THREAD_ROWS = 4, STEPS = 8, ROUNDS_PER_WAIT = 8 };

static bool run(const char *kernel, Grid grid, const Thinning *thinning, const Plane *plane) {
  return launch(&(Launch){
      .file = "objects/thin.cu",
      .kernel = kernel,
      .constants = {{"THREAD_ROWS", THREAD_ROWS}, {"STEPS", STEPS}},
      .grid = grid,
      .arguments = {thinning, plane},
  });
}

static bool thin(Task *task) {
  i64 bytes = thinning_bytes(task->shape);
  void *memory = task_scratch(task, bytes);
  if (!memory || !gpu_fill(memory, 0, bytes))
    return false;
  Thinning thinning = thinning_in(memory, task->shape);
  Grid words = cover(thinning.columns, thinning.rows);
  Grid tiles = {{.x = thinning.tiles_across * thinning.tiles_down},
                {.x = THIN_TILE_COLUMNS + 2, .y = (THIN_TILE_ROWS + 2 * STEPS) / THREAD_ROWS}};
  if (!run("copy_in", words, &thinning, &task->inputs[0].plane))
    return false;
  for (int latest = 0; is_recent(&thinning, latest);) {
    for (int i = 0; i < ROUNDS_PER_WAIT; i++, next_round(&thinning))
      if (!run("thin_tiles", tiles, &thinning, &task->out))
        return false;
    if (!gpu_read(&latest, thinning.latest, sizeof latest))
      return false;
  }
  return run("copy_out", words, &thinning, &task->out);
}

CUDA_SCHEDULE(thin, thin);
