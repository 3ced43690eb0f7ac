#include "cuda/launch.h"

static bool noise(Task *task) {
  u64 seed = (i64)parameter(task, "seed");
  return launch(&(Launch){
      .file = "noise.cu",
      .kernel = "noise",
      .grid = cover(CEIL_DIV(row_bytes(task->shape), 8), task->shape.height),
      .arguments = {&task->out, &seed},
  });
}

CUDA_SCHEDULE(noise, noise);
