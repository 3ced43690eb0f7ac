#include "ops/filters/convolve.h"
#include "base/error.h"
#include "cuda/ops/tile.h"
#include <stdlib.h>

static bool convolve_tile(Task *task) {
  enum { THREADS = 256, ROW_STEP = 8, LONGEST_READ = 8 };
  Shape shape = task->inputs[0].shape;
  Taps taps = taps_of(task);
  f64 weights[MAX_TILE_WEIGHTS] = {0};
  copy_weights(task, weights);
  Type real = real_type(shape.type);
  int vector = vector_length(real), samples = 32 * vector;
  int pitch = ROUND_UP(samples + (taps.width - 1) * shape.channels, LONGEST_READ) + vector;
  int rows = THREADS / 4, row_size = pitch * type_size(real);
  while (rows > ROW_STEP && (rows + extra_rows(taps)) * row_size > gpu.shared_limit)
    rows -= ROW_STEP;
  int columns = CEIL_DIV(row_samples(task->shape), samples);
  return launch(&(Launch){
      .file = "filters/convolve_tile.cu",
      .kernel = "convolve_tile",
      .constants = {{"THREADS", THREADS},
                    {"BLOCKS", 3},
                    {"CHUNK", 8},
                    {"SEPARABLE", taps.down > 0},
                    {"RESULT_TYPE", task->shape.type}},
      .grid = one_block_per_tile(columns, CEIL_DIV(task->shape.height, rows), THREADS),
      .shared = (rows + extra_rows(taps)) * row_size,
      .arguments = {&shape, &taps, weights, &columns, &rows, &pitch},
      .reads = {&task->inputs[0].program},
      .writes = task,
  });
}

static bool convolve_columns(Task *task) {
  Shape shape = task->inputs[0].shape;
  Taps taps = taps_of(task);
  void *on_host = allocate(sizeof(f64) * taps.width * taps.height);
  const void *weights = on_host ? gpu_copy_of(task, on_host, copy_weights(task, on_host)) : NULL;
  free(on_host);
  bool bits = task->out.shape.type == TYPE_bit;
  int run = bits ? 8 : vector_length(real_type(shape.type)), rows = bits ? 4 : 16;
  return weights &&
         launch(&(Launch){
             .file = "filters/convolve_columns.cu",
             .kernel = "convolve_columns",
             .constants = {{"ROWS", rows}, {"CHUNK", rows}, {"RESULT_TYPE", task->shape.type}},
             .grid =
                 cover(CEIL_DIV(row_samples(task->shape), run), CEIL_DIV(task->shape.height, rows)),
             .arguments = {&shape, &taps, &weights},
             .reads = {&task->inputs[0].program},
             .writes = task,
             .unaligned = taps.width > 1,
         });
}

CUDA_SCHEDULE(convolve_tile, convolve_tile);
CUDA_SCHEDULE(convolve_columns, convolve_columns);
