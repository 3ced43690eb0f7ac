#include "ops/objects/forest.h"

#include "base/error.h"

// Rows of this many samples have no padding between them.
enum { MEMORY_WIDTH = 1024 };

static i64 word_count(Shape shape) { return (i64)words_per_row(shape) * shape.height; }

bool forest_fits(Shape shape, bool linked) {
  int limit_bits = 32 - slot_bits(linked);
  return word_count(shape) <= 1LL << limit_bits ||
         fail("%dx%d is too large to label: the limit is 2^%d pixels, counting rows in whole 32s",
              shape.width, shape.height, limit_bits + 5);
}

static Forest forest_of(const Task *task, Shape shape) {
  bool linked = task->inputs[0].shape.type != TYPE_bit;
  return (Forest){.pixels = task->inputs[0].plane,
                  .linked = linked,
                  .slot_bits = slot_bits(linked),
                  .diagonal = int_parameter(task, "connectivity") == 8,
                  .columns = words_per_row(shape),
                  .words = word_count(shape)};
}

Shape counted_forest_shape(Shape mask) {
  i64 words = word_count(mask);
  i64 samples = (words << MASK_SLOT_BITS) + 2 * words + CEIL_DIV(words, GROUP_WORDS);
  return (Shape){MEMORY_WIDTH, (int)CEIL_DIV(samples, MEMORY_WIDTH) + 1, 1, TYPE_u32};
}

Forest counted_forest(const Task *task, Plane memory, Census *census) {
  Forest forest = forest_of(task, task->inputs[0].shape);
  census->total = ROW(u32, memory, 0);
  forest.parents = ROW(u32, memory, 1);
  census->roots = forest.parents + ((i64)forest.words << MASK_SLOT_BITS);
  census->before_word = census->roots + forest.words;
  census->before_group = census->before_word + forest.words;
  return forest;
}

bool weighed_forest(Task *task, Forest *forest) {
  *forest = forest_of(task, task->shape);
  forest->enough = (u32)parameter(task, "weight");
  forest->seeds = task->input_count > 1              ? SEEDS_MASK
                  : int_parameter(task, "at_border") ? SEEDS_BORDER
                                                     : SEEDS_ALL;
  if (forest->seeds == SEEDS_MASK)
    forest->seed_mask = task->inputs[1].plane;
  i64 bytes = (i64)sizeof(u32) * forest->words << forest->slot_bits;
  return forest_fits(task->shape, forest->linked) &&
         (forest->parents = task_scratch(task, bytes)) &&
         (forest->weights = task_scratch(task, bytes));
}
