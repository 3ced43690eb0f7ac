#include "ops/filters/box.h"
#include "cuda/ops/tile.h"

enum { WARP = 32, MAX_THREADS = 512, RESIDENT_THREADS = 1024 };
enum { FEWEST_ROWS = 8, USUAL_ROWS = 20, MOST_ROWS = 64 }; // Of a band.

// Each narrow box costs a compile, and a loop over sizes can afford some sixteen.
enum { NARROW_WIDTH = 15, MOST_HALO_LANES = 6, NARROW_BLOCKS = 16, NARROW_ROWS = 12 };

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
  int samples = row_samples(task->shape), halo = CEIL_DIV(-box.left * shape.channels, run);
  int after = CEIL_DIV((box.left + box.width - 1) * shape.channels, run);
  bool narrow = box.width <= NARROW_WIDTH && halo + after <= MOST_HALO_LANES;
  int room = (WARP - halo - after) * run;
  Strips strips = narrow ? (Strips){CEIL_DIV(samples, room), room, WARP}
                         : cut_into_strips(samples, box.width * shape.channels, run);
  i64 filling = (i64)task->shape.height * strips.count * strips.threads / RESIDENT_THREADS /
                gpu.multiprocessors;
  int usual = CLAMP(box.height / 8, narrow ? NARROW_ROWS : USUAL_ROWS, MOST_ROWS);
  int band_rows = (int)CLAMP(filling, FEWEST_ROWS, usual);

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
                    {"WIDTH", narrow ? box.width : 0},
                    {"LEFT", narrow ? box.left : 0},
                    {"HALO", narrow ? halo : 0},
                    {"MAX_THREADS", narrow ? WARP : MAX_THREADS},
                    {"BLOCKS", narrow ? NARROW_BLOCKS : 1},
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

static bool row_sums(Task *task) {
  enum { EACH = 16 };
  Shape shape = task->shape;
  int width = task->inputs[0].shape.width - shape.width + 1;
  Strips strips = cut_into_strips(row_samples(shape), width * shape.channels, EACH);
  return launch(&(Launch){
      .file = "filters/row_sums.cu",
      .kernel = "row_sums",
      .constants = {{"EACH", EACH}, {"MAX_THREADS", MAX_THREADS}},
      .grid = one_block_per_tile(strips.count, shape.height, strips.threads),
      .shared = (strips.threads + WARP) * EACH * type_size(shape.type),
      .arguments = {&task->out, &width, &strips.count, &strips.samples},
      .reads = {&task->inputs[0].program},
  });
}

CUDA_SCHEDULE(box, box);
CUDA_SCHEDULE(row_sums, row_sums);
