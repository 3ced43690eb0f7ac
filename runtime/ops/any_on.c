// Whether any sample of a `bit` image is on, as one u8.
#include "cpu/rows.h"

static void any_on_band(Band *band) {
  Shape shape = band->task->inputs[0].shape;
  Reader reader = reader_new(band, 0, shape.width);
  int bytes = row_samples(shape) / 8, rest = row_samples(shape) % 8;
  u8 seen = 0;
  for (int y = band->first; y < band->end && !seen; y++) {
    const u8 *row = read_row(&reader, 0, y, shape.width);
    for (int i = 0; i < bytes; i++)
      seen |= row[i];
    seen |= rest ? row[bytes] & ((1 << rest) - 1) : 0;
  }
  if (seen)
    __atomic_store_n(band->task->out.data, 1, __ATOMIC_RELAXED);
}

static bool any_on(Task *task) {
  Shape shape = task->inputs[0].shape;
  *task->out.data = 0;
  return run_in_bands(task, shape.height, row_samples(shape), 0, any_on_band, NULL);
}

OPERATION(any_on, .fused_inputs = 1, .prologue_limit = 16, .run_on_cpu = any_on);
