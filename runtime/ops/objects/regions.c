#include "ops/objects/regions.h"

#include "cpu/rows.h"
#include <string.h>

// Where the stretch of equal labels from x ends.
SHARED int stretch_end(const i32 *labels, int x, int width) {
  enum { LEAP = 8 };
  while (x + LEAP < width && !memcmp(labels + x, labels + x + 1, sizeof *labels * LEAP))
    x += LEAP;
  while (x + 1 < width && labels[x + 1] == labels[x])
    x++;
  return x + 1;
}

VECTORISED static void measure_band(Band *band) {
  Pass pass = *(const Pass *)band->context;
  Plane table = band->task->out;
  int width = band->task->inputs[0].shape.width;
  Reader label_reader = reader_new(band, 0, width);
  Reader value_reader = pass == PASS_SHAPES ? label_reader : reader_new(band, 1, width);
  Part part = {0};
  for (int y = band->first; y < band->end && !PEEK(OVERFLOWED(table)); y++) {
    const i32 *labels = read_row(&label_reader, 0, y, width);
    const f64 *values = pass == PASS_SHAPES ? NULL : read_row(&value_reader, 0, y, width);
    for (int x = 0, end; x < width; x = end) {
      end = stretch_end(labels, x, width);
      if (!labels[x])
        continue;
      if (!continue_part(&part, table, pass, labels[x]))
        return;
      add_pixels(&part, x, y, end - x);
      for (int i = x; values && i < end; i++)
        add_intensity(&part, pass, values[i]);
    }
  }
  commit_part(&part, table, pass);
}

static bool measure(Task *task, Pass pass) {
  Shape shape = task->inputs[0].shape;
  return run_in_bands(task, shape.height, shape.width, 0, measure_band, &pass);
}

static bool measure_regions(Task *task) {
  Pass pass = last_pass(task);
  memset(task->out.data, 0, shape_bytes(task->shape));
  return (pass != PASS_FLOATS || measure(task, PASS_EXTREMES)) && measure(task, pass);
}

// From i32 labels, and perhaps intensities as f64, to a table of regions. `floats` says that the
// intensities may be more than 32-bit integers.
OPERATION(measure_regions, .fused_inputs = 2, .prologue_limit = 4, .keep = true,
          .run_on_cpu = measure_regions);

static void sift_band(Band *band) {
  const Task *task = band->task;
  Sieve sieve = sieve_of(task);
  for (int y = band->first; y < band->end; y++) {
    const i32 *labels = ROW(i32, task->inputs[0].plane, y);
    for (int x = 0; x < task->shape.width;) {
      i32 label = sift(sieve, task->inputs[1].plane, task->shape, labels[x]);
      for (int end = stretch_end(labels, x, task->shape.width); x < end; x++)
        ROW(i32, task->out, y)[x] = label;
    }
  }
}

static bool sift_regions(Task *task) {
  return run_in_bands(task, task->shape.height, task->shape.width, 0, sift_band, NULL);
}

// From labels and their table to those with `min_area`, and with `clear_border` not at the border.
OPERATION(sift_regions, .run_on_cpu = sift_regions);
