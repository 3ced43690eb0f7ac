#include "ops/geometry/resize.h"
#include "cuda/ops/geometry/pixels.h"

enum { THREADS = 128, FEWEST_COLUMNS = 32, TILE_BYTES = 24 << 10 };

static bool resize_pixels(Task *task) {
  Shape shape = task->inputs[0].shape;
  Scale across = scale_across(task), down = scale_down(task);
  bool nearest = across.method == METHOD_NEAREST && down.method == METHOD_NEAREST;
  bool in_pairs = reads_in_pairs(shape);
  bool small = position_bytes(shape) <= 2;
  int columns = CEIL_DIV(across.to, THREADS),
      rows = tile_rows(task->shape, THREADS, small ? 32 : 16);
  int batch = MIN(rows, nearest ? 8 : small ? 4 : 2);
  return launch(&(Launch){
      .file = "geometry/resize_pixels.cu",
      .kernel = "resize_pixels",
      .constants = {{"THREADS", THREADS},
                    {"COLUMNS", THREADS},
                    {"ROWS", rows},
                    {"BATCH", batch},
                    {"NEAREST", nearest},
                    {"IN_PAIRS", in_pairs},
                    {"RESULT_TYPE", task->shape.type}},
      .grid = one_block_per_tile(columns, CEIL_DIV(down.to, rows), THREADS),
      .arguments = {&across, &down, &columns},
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
                    {"TAPS", long_spans ? 4 : 2},
                    {"BATCH", long_spans ? 1 : MIN(2, rows)},
                    {"RESULT_TYPE", task->shape.type}},
      .grid = one_block_per_tile(columns, CEIL_DIV(down.to, rows), THREADS),
      .shared = rows * MAX(pitch * type_size(real), samples * type_size(task->shape.type)),
      .arguments = {&across, &down, &columns, &pitch},
      .reads = {&task->inputs[0].program},
      .writes = task,
  });
}

static bool has_short_spans(Scale scale) {
  return scale.method != METHOD_AREA || scale.from <= scale.to || scale.from == 2LL * scale.to;
}

static bool resize(Task *task) {
  Scale across = scale_across(task), down = scale_down(task);
  int channels = task->shape.channels;
  // Where the image grows, the tile shares the work on each column, unless pixels are large.
  bool shares = across.method != METHOD_NEAREST && across.to > across.from && channels < 4;
  bool by_pixel = channels <= NARROW_CHANNELS && has_short_spans(across) && has_short_spans(down);
  return by_pixel && !shares ? resize_pixels(task) : resize_tile(task);
}

CUDA_SCHEDULE(resize, resize);
