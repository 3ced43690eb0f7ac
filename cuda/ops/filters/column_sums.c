#include "cuda/ops/tile.h"

static bool column_sums(Task *task) {
  enum { THREADS = 64, CHUNK = 16, RUN_BYTES = 8 };
  Shape shape = task->shape;
  int height = int_parameter(task, "height"), run = RUN_BYTES / type_size(shape.type);
  f64 divisor = parameter(task, "divisor");
  int runs = CEIL_DIV(row_samples(shape), run), segments = CEIL_DIV(shape.height, height);
  // Of a segment, those that have results and a suffix below them.
  int chunks = MIN((height - 1) / CHUNK, CEIL_DIV(shape.height, CHUNK));
  void *notes = task_scratch(task, MAX((i64)segments * chunks, 1) * runs * run * (i64)sizeof(f64));
  return notes && launch(&(Launch){
                      .file = "filters/column_sums.cu",
                      .kernel = "column_sums",
                      .constants = {{"THREADS", THREADS}, {"CHUNK", CHUNK}, {"RUN", run}},
                      .grid = one_block_per_tile(CEIL_DIV(runs, THREADS), segments, THREADS),
                      .arguments = {&task->out, &height, &divisor, &chunks, &notes},
                      .reads = {&task->inputs[0].program},
                  });
}

CUDA_SCHEDULE(column_sums, column_sums);
