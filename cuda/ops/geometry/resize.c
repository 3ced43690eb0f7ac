#include "ops/geometry/resize.h"
#include "cuda/ops/tile.h"

enum { THREADS = 256, FEWEST_COLUMNS = 32 };

static bool resize(Task *task) {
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
    if (rows * pitch * type_size(real) <= 40 << 10)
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

CUDA_SCHEDULE(resize, resize);
