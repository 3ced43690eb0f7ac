#include "cuda/launch.h"
#include "ops/objects/forest.h"

enum { TILE_ROWS = 32, BLOCK = 256 };

// As wide as 32 KiB of shared memory allows.
static int tile_columns(const Forest *forest) { return forest->linked ? 4 : 8; }

static Grid in_line(i64 blocks, int threads) { return (Grid){{.x = blocks}, {.x = threads}}; }

static bool run(const char *kernel, Grid grid, const Forest *forest, const Census *census,
                const Plane *out) {
  return launch(&(Launch){
      .file = "objects/label.cu",
      .kernel = kernel,
      .constants = {{"LINKED", forest->linked},
                    {"WEIGHED", forest->seeds != SEEDS_NONE},
                    {"TILE_COLUMNS", tile_columns(forest)},
                    {"TILE_ROWS", TILE_ROWS},
                    {"PAINT_WORDS", BLOCK}},
      .grid = grid,
      .arguments = {forest, census, out},
  });
}

static bool grow(const Forest *forest, const Census *census) {
  int columns = tile_columns(forest);
  i64 tiles =
      (i64)CEIL_DIV(forest->columns, columns) * CEIL_DIV(forest->pixels.shape.height, TILE_ROWS);
  return run("grow_tiles", in_line(tiles, columns * TILE_ROWS), forest, census, NULL) &&
         run("join_tiles", in_line(tiles, columns * WORD_PIXELS + TILE_ROWS), forest, census, NULL);
}

static Grid over_words(const Forest *forest, int threads) {
  return in_line(CEIL_DIV(forest->words, threads), threads);
}

static bool count_objects(Task *task) {
  Census census;
  Forest forest = counted_forest(task, task->out, &census);
  return grow(&forest, &census) &&
         run("count_roots", over_words(&forest, GROUP_WORDS), &forest, &census, NULL) &&
         run("sum_groups", in_line(1, GROUP_WORDS), &forest, &census, NULL);
}

CUDA_SCHEDULE(count_objects, count_objects);

static bool paint_labels(Task *task) {
  Census census;
  Forest forest = counted_forest(task, task->inputs[1].plane, &census);
  return run("paint_labels", over_words(&forest, BLOCK), &forest, &census, &task->out);
}

CUDA_SCHEDULE(paint_labels, paint_labels);

static bool heavy_objects(Task *task) {
  Forest forest;
  Census census = {0};
  return weighed_forest(task, &forest) &&
         (census.roots = task_scratch(task, (i64)sizeof(u32) * forest.words)) &&
         grow(&forest, &census) &&
         run("settle_words", over_words(&forest, BLOCK), &forest, &census, NULL) &&
         run("select_heavy", cover(forest.columns, task->shape.height), &forest, &census,
             &task->out);
}

CUDA_SCHEDULE(heavy_objects, heavy_objects);
