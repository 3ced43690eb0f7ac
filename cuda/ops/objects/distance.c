#include "pixel/objects/distance.h"
#include "cuda/launch.h"

enum { WARP = 32, WARPS = 8, WARP_WORDS = 8, WARPS_PER_MULTIPROCESSOR = 48 };

// As many rows to a block as keeps the GPU full.
static Grid anchor_grid(i64 height) {
  int rows = 1;
  while (rows < WARPS &&
         height * WARPS / (2LL * rows) >= (i64)gpu.multiprocessors * WARPS_PER_MULTIPROCESSOR)
    rows *= 2;
  return (Grid){{.x = CEIL_DIV(height, rows)}, {.x = WARPS / rows * WARP, .y = rows}};
}

static bool distance(Task *task) {
  Shape shape = task->shape;
  i64 words = words_per_row(shape);
  void *memory = task_scratch(task, gaps_bytes(shape));
  int *anchors = task_scratch(task, (i64)sizeof *anchors * words * shape.height);
  if (!memory || !anchors)
    return false;
  Gaps gaps = gaps_in(memory, shape);
  const struct {
    const char *kernel;
    Grid grid;
  } passes[] = {
      {"transpose_strips", cover(words * WORD_PIXELS, gaps.strips)},
      {"scan_columns", {{.x = CEIL_DIV(shape.width, 2 * WARP), .y = 2}, {.x = 2 * WARP}}},
      {"find_anchors", anchor_grid(shape.height)},
      {"measure_words",
       {{.x = CEIL_DIV(words, WARP_WORDS) * CEIL_DIV(shape.height, WARPS)},
        {.x = WARP, .y = WARPS}}},
  };
  for (int i = 0; i < COUNT_OF(passes); i++)
    if (!launch(&(Launch){
            .file = "objects/distance.cu",
            .kernel = passes[i].kernel,
            .constants = {{"METRIC", int_parameter(task, "metric")},
                          {"WIDE", gaps.none > NARROW_COST_SPAN},
                          {"WARPS", WARPS},
                          {"WARP_WORDS", WARP_WORDS}},
            .grid = passes[i].grid,
            .arguments = {&gaps, &task->inputs[0].plane, &task->out, &anchors},
        }))
      return false;
  return true;
}

CUDA_SCHEDULE(distance, distance);
