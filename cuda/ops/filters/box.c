#include "ops/filters/box.h"
#include "cuda/ops/tile.h"

enum { WARP = 32, MAX_THREADS = 512, RESIDENT_THREADS = 1024 };
enum { FEWEST_ROWS = 8, USUAL_ROWS = 20, MOST_ROWS = 64 }; // Of a band.

typedef struct Strips {
  int count, samples, threads;
} Strips;

// The cut that takes the fewest warps, where large blocks count extra for their waiting.
static Strips cut_into_strips(int samples, int reach, int run) {
  Strips best = {0};
  double least = INFINITY;
  for (int threads = 2 * WARP; threads <= MAX_THREADS; threads += WARP) {
    int room = (threads - 1 - CEIL_DIV(reach, run)) * run / WARP * WARP;
    int count = room > 0 ? CEIL_DIV(samples, room) : 0;
    double cost = (double)count * threads * (1 + threads / (double)RESIDENT_THREADS);
    if (count && cost < least)
      least = cost, best = (Strips){count, room, threads};
  }
  return best;
}

static bool box(Task *task) {
  Shape shape = task->inputs[0].shape;
  const Program *input = &task->inputs[0].program;
  Box box = box_of(task);
  bool long_sums = needs_long_sums(task);
  int size = long_sums ? 8 : 4, run = !long_sums && type_size(task->shape.type) == 1 ? 16 : 8;
  Strips strips = cut_into_strips(row_samples(task->shape), box.width * shape.channels, run);
  i64 filling = (i64)task->shape.height * strips.count * strips.threads / RESIDENT_THREADS /
                gpu.multiprocessors;
  int band_rows = (int)CLAMP(filling, FEWEST_ROWS, CLAMP(box.height / 8, USUAL_ROWS, MOST_ROWS));

  void *bands = NULL;
  if (box.height > 3 * band_rows) {
    int runs = CEIL_DIV(row_samples(shape), run), count = shape.height / band_rows;
    if (!(bands = task_scratch(task, (i64)count * runs * run * size)) ||
        !launch(&(Launch){
            .file = "filters/box_bands.cu",
            .kernel = "box_bands",
            .constants = {{"RUN", run}, {"LONG_SUMS", long_sums}},
            .grid = cover(runs, count),
            .arguments = {&shape, &band_rows, &bands},
            .reads = {input},
        }))
      return false;
  }
  return launch(&(Launch){
      .file = "filters/box.cu",
      .kernel = "box",
      .constants = {{"RUN", run},
                    {"LONG_SUMS", long_sums},
                    {"MAX_THREADS", MAX_THREADS},
                    {"DIVISION", division_for(box, shape.type)},
                    {"RESULT_TYPE", task->shape.type}},
      .grid =
          one_block_per_tile(strips.count, CEIL_DIV(task->shape.height, band_rows), strips.threads),
      .shared = strips.threads * (run + 1) * size,
      .arguments = {&shape, &box, &strips.count, &strips.samples, &band_rows, &bands},
      .reads = {input},
      .writes = task,
  });
}

CUDA_SCHEDULE(box, box);
