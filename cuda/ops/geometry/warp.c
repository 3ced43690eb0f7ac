#include "ops/geometry/warp.h"
#include "cuda/ops/tile.h"

enum { THREADS = 256, TILE_BYTES = 16 << 10 };

static bool warp(Task *task) {
  Shape shape = task->shape;
  Warp warp = warp_of(task);
  bool wide = shape.channels > NARROW_CHANNELS;
  int bytes = (wide ? 1 : shape.channels) * type_size(shape.type), COLUMNS = 32;
  int rows = MIN(64, TILE_BYTES / COLUMNS / bytes / 8 * 8);
  rows = rows >= 32 ? rows / 32 * 32 : rows >= 16 ? 16 : 8;
  int columns = CEIL_DIV(wide ? row_samples(shape) : shape.width, COLUMNS);
  const Input *inputs = task->inputs;
  return launch(&(Launch){
      .file = "geometry/warp.cu",
      .kernel = "warp",
      .constants = {{"THREADS", THREADS},
                    {"COLUMNS", COLUMNS},
                    {"ROWS", rows},
                    {"BATCH", bytes <= 8    ? 4
                              : bytes <= 16 ? 2
                                            : 1},
                    {"MAPPING", mapping_of(task)},
                    {"NEAREST", int_parameter(task, "nearest")},
                    {"BORDER", warp.border}},
      .grid = one_block_per_tile(columns, CEIL_DIV(shape.height, rows), THREADS),
      .arguments = {&inputs[0].shape, &warp, &columns},
      .reads = {&inputs[0].program, &inputs[1 % task->input_count].program,
                &inputs[2 % task->input_count].program},
      .writes = task,
      .whole_pixels = true,
  });
}

CUDA_SCHEDULE(warp, warp);
CUDA_SCHEDULE(remap, warp);
