#include "ops/stereo/refine.h"
#include "cuda/launch.h"

enum { TILE_WIDTH = 32, TILE_HEIGHT = 32, THREADS = 256 };

static bool refine_disparity(Task *task) {
  Refinement filter = refinement_of(task);
  int columns = CEIL_DIV(task->shape.width, TILE_WIDTH);
  return launch(&(Launch){
      .file = "stereo/refine.cu",
      .kernel = "refine_disparity",
      .constants = {{"TILE_WIDTH", TILE_WIDTH}, {"TILE_HEIGHT", TILE_HEIGHT}, {"THREADS", THREADS}},
      .grid = {.blocks.x = columns * CEIL_DIV(task->shape.height, TILE_HEIGHT),
               .threads.x = THREADS},
      .arguments = {&task->out, &filter, &columns},
  });
}

CUDA_SCHEDULE(refine_disparity, refine_disparity);
