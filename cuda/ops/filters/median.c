#include "cuda/ops/tile.h"
#include "ops/filters/network.h"
#include "pixel/window.h"
#include <string.h>

static bool median_small(Task *task) {
  enum { THREADS = 128 };
  Shape shape = task->inputs[0].shape;
  int size = int_parameter(task, "size"), gates[2 * MAX_GATES], count = 0;
  for (int skips_nan = 0; skips_nan <= type_is_float(shape.type); skips_nan++) {
    const Network *network = median_network(size, skips_nan);
    memcpy(gates + count, network->gates, network->count * sizeof *gates);
    count += network->count;
  }
  Interior interior;
  find_interior(&interior, &task->inputs[0]);
  int rows = type_size(shape.type) == 4 ? 24 : 16, layers = type_size(shape.type) <= 2 ? 2 : 1;
  int columns = CEIL_DIV(row_samples(task->shape), THREADS);
  return launch(&(Launch){
      .file = "filters/median_small.cu",
      .kernel = "median_small",
      .constants = {{"SAMPLE_TYPE", shape.type},
                    {"THREADS", THREADS},
                    {"SIZE", size},
                    {"ROWS", rows},
                    {"PLAIN", median_network(size, false)->count}},
      .table = {"GATES", gates, count},
      .grid = one_block_per_tile(columns, CEIL_DIV(task->shape.height, rows * layers), THREADS),
      .arguments = {&interior.extent, &columns},
      .reads = {&task->inputs[0].program, &interior.program},
      .writes = task,
  });
}

static bool median_bytes(Task *task, int size) {
  enum { THREADS = 32, FILLING_BLOCKS = 12 }; // For each multiprocessor.
  Shape shape = task->shape;
  int windows = (i64)size * size <= HIGHEST(u8) ? 4 : 2;
  int columns = CEIL_DIV(CEIL_DIV(shape.width, windows) * shape.channels, THREADS);
  i64 filling = CEIL_DIV((i64)shape.height * columns, (i64)gpu.multiprocessors * FILLING_BLOCKS);
  int rows = (int)CLAMP(filling, MAX(size / 2, 8), 8L * size);
  return launch(&(Launch){
      .file = "filters/median_bytes.cu",
      .kernel = "median_bytes",
      .constants = {{"SIZE", size},
                    {"WINDOWS", windows},
                    {"CHANNELS", shape.channels},
                    {"FLIP", (int)key_flip(shape.type, false)}},
      .grid = one_block_per_tile(columns, CEIL_DIV(shape.height, rows), THREADS),
      .arguments = {&task->out, &task->inputs[0].plane, &columns, &rows},
  });
}

static bool median_planes(Task *task, int size) {
  enum { THREADS = 128 };
  Shape shape = task->shape;
  int each = size <= 17 ? 8 : 4, rows = type_size(shape.type) == 8 ? 32 : 64;
  int columns = CEIL_DIV(shape.width, 32) * shape.channels;
  return launch(&(Launch){
      .file = "filters/median_planes.cu",
      .kernel = "median_planes",
      .constants = {{"SAMPLE_TYPE", shape.type},
                    {"THREADS", THREADS},
                    {"SIZE", size},
                    {"ROWS", rows},
                    {"EACH", each}},
      .grid = one_block_per_tile(columns, CEIL_DIV(shape.height, rows), THREADS),
      .arguments = {&task->out, &task->inputs[0].plane, &columns},
  });
}

static bool median_ranks(Task *task, int size) {
  enum { SCRATCH_BYTES = 256 << 20, MOST_BLOCKS = 1 << 20 };
  Shape shape = task->shape;
  int side = 32;
  while (side < size - 1 + MIN(size * 3 / 4, MAX(shape.width, shape.height)))
    side *= 2;
  int step = side - size + 1, columns = CEIL_DIV(shape.width, step);
  i64 tiles = (i64)columns * CEIL_DIV(shape.height, step) * shape.channels;
  i64 bytes = (i64)side * side * (MAX(type_size(shape.type), 4) + 4);
  bool in_shared = bytes <= gpu.shared_limit;
  i64 blocks =
      MIN(tiles, in_shared ? MOST_BLOCKS : CLAMP(SCRATCH_BYTES / bytes, 1, gpu.multiprocessors));
  void *scratch = in_shared ? NULL : task_scratch(task, blocks * bytes);
  return (in_shared || scratch) &&
         launch(&(Launch){
             .file = "filters/median_ranks.cu",
             .kernel = "median_ranks",
             .constants = {{"SAMPLE_TYPE", shape.type}, {"IN_SHARED", in_shared}},
             .grid = one_block_per_tile((int)blocks, 1, MIN(side * side / 16, 1024)),
             .shared = in_shared ? (int)bytes : 0,
             .arguments = {&task->out, &task->inputs[0].plane, &size, &side, &columns, &tiles,
                           &scratch},
         });
}

static bool median_large(Task *task) {
  int size = int_parameter(task, "size");
  int bytes = type_size(task->shape.type);
  if (bytes == 1 && (i64)size * size <= HIGHEST(u16))
    return median_bytes(task, size);
  // A window's row fits a word, and a step for each bit of a sample is quicker than a sort.
  return (size <= (bytes < 8 ? 31 : 21) ? median_planes : median_ranks)(task, size);
}

static bool majority(Task *task) {
  return launch(&(Launch){
      .file = "filters/majority.cu",
      .kernel = "majority",
      .constants = {{"SIZE", int_parameter(task, "size")}, {"CHANNELS", task->shape.channels}},
      .grid = cover(CEIL_DIV(row_samples(task->shape), 32), task->shape.height),
      .arguments = {&task->out, &task->inputs[0].plane},
  });
}

CUDA_SCHEDULE(majority, majority);
CUDA_SCHEDULE(median_small, median_small);
CUDA_SCHEDULE(median_large, median_large);
