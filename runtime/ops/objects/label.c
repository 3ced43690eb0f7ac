// The labelling engine on the CPU. Each band of rows grows its own trees, which one thread then
// joins.
#include "cpu/band.h"
#include "ops/objects/forest.h"
#include "ops/objects/word_loops.h"

typedef struct Labelling {
  Forest forest;
  Census census;
  bool *starts_band; // For each row.
} Labelling;

static i64 row_pixels(const Forest *forest) { return (i64)forest->columns * WORD_PIXELS; }

// Tells the compiler that the forest is a mask's.
SHARED Forest of_mask(Forest forest) {
  forest.linked = false, forest.slot_bits = MASK_SLOT_BITS, forest.left = forest.top = 0;
  return forest;
}

// Joins the runs of a row, if it `joins_above` also to those of the row before.
SHARED void grow_row(Forest forest, int y, bool plants, bool joins_above) {
  Word before = {0}, across = {0};
  for (int x = 0; x < forest.columns; x++) {
    Word here = word_at(&forest, x, y),
         above = joins_above ? word_at(&forest, x, y - 1) : (Word){0};
    if (here.links.on || ends_on(before)) {
      Touches touches =
          plants ? plant(&forest, here, above, x, y) : touches_of(&forest, here, above);
      join_earlier(&forest, here, before, above, across, touches);
    }
    before = here, across = above;
  }
}

VECTORISED static void grow_band(Band *band) {
  const Labelling *labelling = band->context;
  const Forest forest = labelling->forest;
  for (int y = band->first; y < band->end; y++) {
    labelling->starts_band[y] = y == band->first;
    if (forest.linked)
      grow_row(forest, y, true, y > band->first);
    else
      grow_row(of_mask(forest), y, true, y > band->first);
  }
}

static bool grow(Task *task, Labelling *labelling) {
  const Forest *forest = &labelling->forest;
  int height = forest->pixels.shape.height;
  labelling->starts_band = task_scratch(task, height);
  if (!labelling->starts_band ||
      !run_in_bands(task, height, row_pixels(forest), 1, grow_band, labelling))
    return false;
  for (int y = 1; y < height; y++)
    if (labelling->starts_band[y])
      grow_row(*forest, y, false, true);
  return true;
}

// Its rows are groups of words. Leaves each group's own count in before_group.
VECTORISED static void settle_groups(Band *band) {
  const Labelling *labelling = band->context;
  const Forest forest = labelling->forest;
  Census census = labelling->census;
  for (u32 group = band->first; group < (u32)band->end; group++) {
    u32 number = group * GROUP_WORDS, end = MIN(number + GROUP_WORDS, forest.words), count = 0;
    for (int x = (int)(number % forest.columns), y = (int)(number / forest.columns); number < end;
         number++) {
      Word word = word_at(&forest, x, y);
      u32 roots = settle(&forest, word.first_run, slots_of(word));
      if (census.total) {
        census.roots[number] = roots;
        census.before_word[number] = count;
        census.before_group[group] = count += count_bits(roots);
      }
      if (++x == forest.columns)
        x = 0, y++;
    }
  }
}

static int group_count(const Forest *forest) { return (int)CEIL_DIV(forest->words, GROUP_WORDS); }

static bool grow_and_settle(Task *task, Labelling *labelling) {
  return grow(task, labelling) &&
         run_in_bands(task, group_count(&labelling->forest), (i64)GROUP_WORDS * WORD_PIXELS, 0,
                      settle_groups, labelling);
}

static bool count_objects(Task *task) {
  Labelling labelling;
  labelling.forest = counted_forest(task, task->out, &labelling.census);
  if (!grow_and_settle(task, &labelling))
    return false;
  u32 total = 0;
  for (int group = 0; group < group_count(&labelling.forest); group++) {
    u32 count = labelling.census.before_group[group];
    labelling.census.before_group[group] = total;
    total += count;
  }
  *labelling.census.total = total;
  return true;
}

// From a mask to its counted forest.
OPERATION(count_objects, .keep = true, .run_on_cpu = count_objects);

SHARED void paint_word(u32 *restrict labels, const Forest *forest, Census census, Word word) {
  u32 run = word.first_run, label = word.starts ? label_of(forest, census, run) : 0;
  u32 pixels = take_run(&word);
  EACH_PIXEL(i) labels[i] = label & -(pixels >> i & 1);
  while (word.starts) {
    pixels = take_run(&word), label = label_of(forest, census, ++run);
    EACH_PIXEL(i) labels[i] |= label & -(pixels >> i & 1);
  }
}

VECTORISED static void paint_band(Band *band) {
  Census census;
  const Forest forest = of_mask(counted_forest(band->task, band->task->inputs[1].plane, &census));
  Plane out = band->task->out;
  int last = forest.columns - 1, left = last * WORD_PIXELS;
  for (int y = band->first; y < band->end; y++) {
    u32 *labels = ROW(u32, out, y), rest[WORD_PIXELS];
    for (i64 x = 0; x <= last; x++)
      paint_word(x < last ? labels + x * WORD_PIXELS : rest, &forest, census,
                 word_at(&forest, (int)x, y));
    put_pixels(labels + left, rest, out.shape.width - left);
  }
}

static bool paint_labels(Task *task) {
  return run_in_bands(task, task->shape.height, task->shape.width, 0, paint_band, NULL);
}

// From a mask and its counted forest to labels.
OPERATION(paint_labels, .keep = true, .run_on_cpu = paint_labels);

VECTORISED static void select_band(Band *band) {
  const Forest forest = *(const Forest *)band->context;
  for (int y = band->first; y < band->end; y++)
    for (int x = 0; x < forest.columns; x++)
      ROW(u32, band->task->out, y)[x] = heavy_pixels(&forest, x, y);
}

static bool heavy_objects(Task *task) {
  Labelling labelling = {0};
  return weighed_forest(task, &labelling.forest) && grow_and_settle(task, &labelling) &&
         run_in_bands(task, task->shape.height, task->shape.width, 0, select_band,
                      &labelling.forest);
}

// From a mask or its links to the objects with at least `weight` seeds: pixels that are on in a
// second input, or `at_border`, or else any.
OPERATION(heavy_objects, .keep = true, .run_on_cpu = heavy_objects);
