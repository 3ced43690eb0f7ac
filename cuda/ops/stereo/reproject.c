#include "ops/stereo/reproject.h"
#include "cuda/launch.h"

enum { RUN = 4 };

static bool reproject(Task *task) {
  Projection matrix = projection_of(task);
  return launch(&(Launch){
      .file = "stereo/reproject.cu",
      .kernel = "reproject",
      .constants = {{"RUN", RUN}},
      .grid = cover(ROUND_UP(CEIL_DIV(task->shape.width, RUN), 32LL), task->shape.height),
      .arguments = {&task->out, &matrix},
      .reads = {&task->inputs[0].program},
  });
}

CUDA_SCHEDULE(reproject, reproject);
