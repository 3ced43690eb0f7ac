#include "pixel/geometry/transpose.h"
#include "cuda/ops/tile.h"

enum { THREADS = 256, TILE_BYTES = 16 << 10, WIDE_RUN = 8 };

static bool transpose(Task *task) {
  Shape shape = task->inputs[0].shape;
  Turn turn = int_parameter(task, "turn");
  if (shape.channels > NARROW_CHANNELS)
    return launch(&(Launch){
        .file = "geometry/transpose_wide.cu",
        .kernel = "transpose_wide",
        .constants = {{"RUN", WIDE_RUN}},
        .grid = cover(CEIL_DIV(row_samples(task->shape), WIDE_RUN), task->shape.height),
        .arguments = {&shape, &turn},
        .reads = {&task->inputs[0].program},
        .writes = task,
    });
  if (shape.type == TYPE_bit)
    return launch(&(Launch){
        .file = "geometry/transpose_bits.cu",
        .kernel = "transpose_mask",
        .grid = cover_with_tiles(CEIL_DIV(shape.height, 32), CEIL_DIV(shape.width, 32), 8),
        .arguments = {&shape, &turn},
        .reads = {&task->inputs[0].program},
        .writes = task,
    });
  int side = 128;
  while (side * side * shape.channels * type_size(shape.type) > TILE_BYTES)
    side /= 2;
  int columns = CEIL_DIV(shape.width, side);
  return launch(&(Launch){
      .file = "geometry/transpose.cu",
      .kernel = "transpose",
      .constants = {{"THREADS", THREADS}, {"SIDE", side}},
      .grid = one_block_per_tile(columns, CEIL_DIV(shape.height, side), THREADS),
      .arguments = {&shape, &turn, &columns},
      .reads = {&task->inputs[0].program},
      .writes = task,
  });
}

CUDA_SCHEDULE(transpose, transpose);
