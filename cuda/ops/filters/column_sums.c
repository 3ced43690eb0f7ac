#include "cuda/ops/tile.h"

static bool column_sums(Task *task) {
  int height = int_parameter(task, "height"), run = vector_length(task->shape.type);
  f64 divisor = parameter(task, "divisor");
  return launch(&(Launch){
      .file = "filters/column_sums.cu",
      .kernel = "column_sums",
      .constants = {{"RUN", run}},
      .grid = cover(CEIL_DIV(row_samples(task->shape), run), CEIL_DIV(task->shape.height, height)),
      .arguments = {&task->out, &height, &divisor},
      .reads = {&task->inputs[0].program},
  });
}

CUDA_SCHEDULE(column_sums, column_sums);
