#include "ops/geometry/warp.h"
#include "cuda/ops/geometry/pixels.h"

enum { THREADS = 256, PATCH_THREADS = 128, PATCH_SIDE = 64, FARTHEST = 1 << 29 };

// The source's pixels along an axis that an affine tile can need.
static int reach(const f64 *matrix, i64 axis, int rows) {
  f64 span = fabs(matrix[3 * axis]) * (PATCH_SIDE - 1) + fabs(matrix[3 * axis + 1]) * (rows - 1);
  return (int)(span + 0.01) + 3;
}

// Whether all positions along an axis, and the patches around them, fit an int.
static bool stays_near(const f64 *matrix, i64 axis, Shape shape) {
  const f64 *row = matrix + 3 * axis;
  return fabs(row[0]) * (shape.width + PATCH_SIDE) + fabs(row[1]) * (shape.height + PATCH_SIDE) +
             fabs(row[2]) <
         FARTHEST;
}

static bool warp_directly(Task *task, Warp warp) {
  Shape shape = task->shape;
  bool wide = shape.channels > NARROW_CHANNELS;
  bool nearest = parameter(task, "nearest"), in_pairs = !nearest && reads_in_pairs(shape);
  int bytes = position_bytes(shape), positions = in_pairs ? 32 : 64;
  int rows = tile_rows(shape, positions, 32), batch = bytes <= 16 ? 4 : 1;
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

static bool warp(Task *task) {
  Shape shape = task->shape;
  Warp warp = warp_of(task);
  if (mapping_of(task) != MAPPING_AFFINE || !stays_near(warp.matrix, 0, shape) ||
      !stays_near(warp.matrix, 1, shape))
    return warp_directly(task, warp);
  int rows = position_bytes(shape) <= 2 ? PATCH_SIDE : PATCH_SIDE / 2,
      columns = CEIL_DIV(shape.width, PATCH_SIDE);
  int width = reach(warp.matrix, 0, rows), height = reach(warp.matrix, 1, rows);
  PatchSize patch = patch_size(shape, width, height, PATCH_THREADS);
  if (!patch.bytes)
    return warp_directly(task, warp);
  return launch(&(Launch){
      .file = "geometry/warp_affine.cu",
      .kernel = "warp_affine",
      .constants = {{"THREADS", PATCH_THREADS},
                    {"COLUMNS", PATCH_SIDE},
                    {"ROWS", rows},
                    {"NEAREST", int_parameter(task, "nearest")},
                    {"IN_PAIRS", false},
                    {"IN_FLIGHT", patch.in_flight},
                    {"RESULT_TYPE", shape.type},
                    {"BORDER", warp.border}},
      .grid = one_block_per_tile(columns, CEIL_DIV(shape.height, rows), PATCH_THREADS),
      .shared = patch.bytes,
      .arguments = {&task->inputs[0].shape, &warp, &columns, &width, &height, &patch.pitch},
      .reads = {&task->inputs[0].program},
      .writes = task,
      .whole_pixels = true,
  });
}

CUDA_SCHEDULE(warp, warp);
CUDA_SCHEDULE(remap, warp);
