#include "cuda/launch.h"

static bool lookup(Task *task) {
  const Plane *table = &task->inputs[1].plane;
  Shape shape = task->shape;
  int run = shape.channels <= 3 && type_size(shape.type) == 1 ? 16 : 8;
  int positions = shape.channels <= NARROW_CHANNELS ? shape.width : row_samples(shape);
  return launch(&(Launch){
      .file = "lookup.cu",
      .kernel = "lookup",
      .constants = {{"RUN", run}, {"TYPE", shape.type}, {"TABLE_CHANNELS", table->shape.channels}},
      .grid = cover(CEIL_DIV(positions, run), shape.height),
      .arguments = {table, &shape},
      .reads = {&task->inputs[0].program},
      .writes = task,
      .whole_pixels = true,
  });
}

CUDA_SCHEDULE(lookup, lookup);
