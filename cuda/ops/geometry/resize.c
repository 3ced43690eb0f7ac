#include "ops/geometry/resize.h"
#include "cuda/ops/geometry/pixels.h"

enum { THREADS = 128, FEWEST_COLUMNS = 32, TILE_BYTES = 28 << 10, PATCH_BYTES = 24 << 10 };

// At least the longest span.
static int taps_of(Scale scale) {
  if (scale.method != METHOD_AREA)
    return 2;
  return MAX(CEIL_DIV(scale.from, scale.to) + (scale.from % scale.to != 0), 2);
}

static bool is_nearest(Scale across, Scale down) {
  return across.method == METHOD_NEAREST && down.method == METHOD_NEAREST;
}

// With an empty patch it reads the source directly.
static bool resize_pixels(Task *task, int taps, int rows, PatchSize patch) {
  Scale across = scale_across(task), down = scale_down(task);
  bool nearest = is_nearest(across, down);
  bool in_pairs = !patch.bytes && reads_in_pairs(task->inputs[0].shape);
  int columns = CEIL_DIV(across.to, THREADS);
  return launch(&(Launch){
      .file = "geometry/resize_pixels.cu",
      .kernel = "resize_pixels",
      .constants = {{"THREADS", THREADS},
                    {"COLUMNS", THREADS},
                    {"ROWS", rows},
                    {"BATCH", MIN(rows, nearest ? 8 : 4)},
                    {"TAPS", taps},
                    {"NEAREST", nearest},
                    {"IN_PAIRS", in_pairs},
                    {"PATCHED", patch.bytes > 0},
                    {"IN_FLIGHT", MAX(patch.in_flight, 1)},
                    {"RESULT_TYPE", task->shape.type}},
      .grid = one_block_per_tile(columns, CEIL_DIV(down.to, rows), THREADS),
      .shared = patch.bytes,
      .arguments = {&across, &down, &columns, &patch.pitch},
      .reads = {&task->inputs[0].program},
      .writes = task,
      .whole_pixels = true,
      .unaligned = in_pairs,
  });
}

static bool resize_tile(Task *task) {
  Shape shape = task->inputs[0].shape;
  Scale across = scale_across(task), down = scale_down(task);
  int channels = shape.channels;
  if (channels > NARROW_CHANNELS)
    across.from = across.to = row_samples(shape), channels = 1;
  Type real = real_type(shape.type);
  int read = MAX(vector_length(real), type_size(shape.type) < 4 ? 8 : 1);

  // The more the image shrinks, the smaller the tile of the result.
  bool long_spans = down.method == METHOD_AREA && down.from > 2LL * down.to;
  int samples = THREADS, rows = down.from > 8LL * down.to && long_spans ? 2 : 32, pitch;
  for (;;) {
    pitch = (int)ROUND_UP(most_needed(across, samples / channels + 2) * channels, read) + read;
    if (rows * pitch * type_size(real) <= TILE_BYTES)
      break;
    if (rows > 8 || samples == FEWEST_COLUMNS)
      rows /= 2;
    else
      samples /= 2;
  }
  int columns = CEIL_DIV(row_samples(task->shape), samples);
  return launch(&(Launch){
      .file = "geometry/resize.cu",
      .kernel = "resize",
      .constants = {{"THREADS", THREADS},
                    {"COLUMNS", samples},
                    {"ROWS", rows},
                    {"READ", read},
                    {"TAPS", long_spans ? 4 : taps_of(down)},
                    {"BATCH", long_spans ? 1 : MIN(2, rows)},
                    {"RESULT_TYPE", task->shape.type}},
      .grid = one_block_per_tile(columns, CEIL_DIV(down.to, rows), THREADS),
      .shared = rows * MAX(pitch * type_size(real), samples * type_size(task->shape.type)),
      .arguments = {&across, &down, &columns, &pitch},
      .reads = {&task->inputs[0].program},
      .writes = task,
  });
}

// Only if most of its pixels are used, and they are small or used many times.
static bool wants_patch(Shape shape, Scale across, Scale down) {
  return !is_nearest(across, down) && across.from <= 2LL * across.to &&
         down.from <= 2LL * down.to &&
         (type_size(shape.type) == 1 || position_bytes(shape) == 2 || across.to > across.from);
}

static bool resize(Task *task) {
  Shape shape = task->inputs[0].shape;
  Scale across = scale_across(task), down = scale_down(task);
  int taps = MAX(taps_of(across), taps_of(down)), bytes = position_bytes(task->shape);
  for (int rows = tile_rows(task->shape, THREADS, 32);
       rows >= 8 && wants_patch(shape, across, down); rows /= 2) {
    // Taps past a span's end read a little further.
    PatchSize patch =
        patch_size(shape, most_needed(across, THREADS), most_needed(down, rows) + taps, THREADS);
    if (patch.bytes && patch.bytes <= PATCH_BYTES)
      return resize_pixels(task, taps, rows, patch);
  }
  if (shape.channels > NARROW_CHANNELS || taps > 2)
    return resize_tile(task);
  // Large pixels are bound by memory, which is fastest when blocks keep to few rows.
  return resize_pixels(task, taps,
                       bytes <= 2   ? 32
                       : bytes <= 8 ? 16
                       : bytes < 16 ? 4
                                    : 2,
                       (PatchSize){0});
}

CUDA_SCHEDULE(resize, resize);
