#include "ops/filters/convolve.h"
#include "base/error.h"
#include "cuda/ops/tile.h"
#include <stdlib.h>

enum { SMALL_SIDE = 7, SMALL_MATRIX = 25 };

// What both kernels of convolve_tile take.
typedef struct Tiled {
  Taps taps;
  f64 weights[MAX_TILE_WEIGHTS];
  Interior interior;
} Tiled;

static bool convolve_small(Task *task, const Tiled *tiled) {
  Taps taps = tiled->taps;
  Type type = task->inputs[0].shape.type, result = task->out.shape.type;
  int vector = vector_length(real_type(type)), size = type_size(type);
  int run = result == TYPE_bit || (size < 4 && type_size(result) < 4) ? 8 : vector;
  int threads = 128, each = run * size > 16 ? 2 : 8;
  int columns = CEIL_DIV(row_samples(task->shape), 32 * run), rows = threads / 32 * each;
  return launch(&(Launch){
      .file = "filters/convolve_small.cu",
      .kernel = "convolve_small",
      .constants = {{"THREADS", threads},
                    {"RUN", run},
                    {"EACH", each},
                    {"WIDTH", taps.width},
                    {"HEIGHT", taps.down ? taps.down : taps.height},
                    {"SEPARABLE", taps.down > 0},
                    {"RESULT_TYPE", task->shape.type}},
      .grid = one_block_per_tile(columns, CEIL_DIV(task->shape.height, rows), threads),
      .shared = (rows + extra_rows(taps)) *
                ROUND_UP((32 * run + (taps.width - 1) * task->shape.channels) * size, 16),
      .arguments = {&tiled->interior.extent, tiled->weights, &columns},
      .reads = {&task->inputs[0].program, &tiled->interior.program},
      .writes = task,
  });
}

static bool convolve_larger(Task *task, const Tiled *tiled) {
  enum { THREADS = 256, ROW_STEP = 8, LONGEST_READ = 8 };
  Shape shape = task->inputs[0].shape;
  Taps taps = tiled->taps;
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
                    {"SEPARABLE", taps.down > 0},
                    {"RESULT_TYPE", task->shape.type}},
      .grid = one_block_per_tile(columns, CEIL_DIV(task->shape.height, rows), THREADS),
      .shared = (rows + extra_rows(taps)) * row_size,
      .arguments = {&tiled->interior.extent, &taps, tiled->weights, &columns, &rows, &pitch},
      .reads = {&task->inputs[0].program, &tiled->interior.program},
      .writes = task,
  });
}

static bool convolve_tile(Task *task) {
  Taps taps = taps_of(task);
  Tiled tiled = {.taps = taps};
  copy_weights(task, tiled.weights);
  find_interior(&tiled.interior, &task->inputs[0]);
  bool small = taps.width <= SMALL_SIDE && extra_rows(taps) < SMALL_SIDE &&
               taps.width * taps.height <= SMALL_MATRIX;
  return (small ? convolve_small : convolve_larger)(task, &tiled);
}

static bool convolve_columns(Task *task) {
  Shape shape = task->inputs[0].shape;
  Taps taps = taps_of(task);
  void *on_host = allocate(sizeof(f64) * taps.width * taps.height);
  const void *weights = on_host ? gpu_copy_of(task, on_host, copy_weights(task, on_host)) : NULL;
  free(on_host);
  bool bits = task->out.shape.type == TYPE_bit;
  int run = bits ? 8 : vector_length(real_type(shape.type)), rows = bits ? 4 : 16;
  return weights && launch(&(Launch){
                        .file = "filters/convolve_columns.cu",
                        .kernel = "convolve_columns",
                        .constants = {{"ROWS", rows}, {"RESULT_TYPE", task->shape.type}},
                        .grid = cover(CEIL_DIV(row_samples(task->shape), run),
                                      CEIL_DIV(task->shape.height, rows)),
                        .arguments = {&shape, &taps, &weights},
                        .reads = {&task->inputs[0].program},
                        .writes = task,
                        .unaligned = taps.width > 1,
                    });
}

CUDA_SCHEDULE(convolve_tile, convolve_tile);
CUDA_SCHEDULE(convolve_columns, convolve_columns);
