#include "ops/geometry/warp.h"
#include "cuda/ops/geometry/pixels.h"

enum { THREADS = 256 };

static bool warp(Task *task) {
  Shape shape = task->shape;
  Warp warp = warp_of(task);
  bool wide = shape.channels > NARROW_CHANNELS;
  bool nearest = parameter(task, "nearest"), in_pairs = !nearest && reads_in_pairs(shape);
  int bytes = position_bytes(shape), positions = in_pairs ? 32 : 64;
  int rows = tile_rows(shape, positions, 32), batch = bytes <= 8 ? 4 : bytes <= 16 ? 2 : 1;
  int columns = CEIL_DIV(wide ? row_samples(shape) : shape.width, positions);
  const Input *inputs = task->inputs;
  return launch(&(Launch){
      .file = "geometry/warp.cu",
      .kernel = "warp",
      .constants = {{"THREADS", THREADS},
                    {"COLUMNS", positions},
                    {"ROWS", rows},
                    {"BATCH", batch},
                    {"MAPPING", mapping_of(task)},
                    {"NEAREST", nearest},
                    {"IN_PAIRS", in_pairs},
                    {"RESULT_TYPE", shape.type},
                    {"BORDER", warp.border}},
      .grid = one_block_per_tile(columns, CEIL_DIV(shape.height, rows), THREADS),
      .arguments = {&inputs[0].shape, &warp, &columns},
      .reads = {&inputs[0].program, &inputs[1 % task->input_count].program,
                &inputs[2 % task->input_count].program},
      .writes = task,
      .whole_pixels = true,
      .unaligned = in_pairs,
  });
}

CUDA_SCHEDULE(warp, warp);
CUDA_SCHEDULE(remap, warp);
