#include "cuda/launch.h"

enum { RUN = 16 };

static bool any_on(Task *task) {
  const Input *in = &task->inputs[0];
  return gpu_fill(task->out.data, 0, 1) &&
         launch(&(Launch){
             .file = "any_on.cu",
             .kernel = "any_on",
             .constants = {{"RUN", RUN}},
             .grid = cover(CEIL_DIV(row_samples(in->shape), RUN), in->shape.height),
             .arguments = {&in->shape, &task->out.data},
             .reads = {&in->program},
         });
}

CUDA_SCHEDULE(any_on, any_on);
