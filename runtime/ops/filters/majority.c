// Medians of bits, for a `size` of up to 15. The input comes with its border, and with nine more
// words on the right: the reads of a vector and its neighbour.
#include "pixel/filters/majority.h"
#include "cpu/band.h"

VECTORISED static void majority_band(Band *band) {
  Plane in = band->task->inputs[0].plane, out = band->task->out;
  int size = int_parameter(band->task, "size"), digits = column_digits(size);
  i64 bytes = row_bytes(out.shape);
  Samples *row = band_scratch(band, bytes + (i64)sizeof *row);
  for (int y = band->first; y < band->end; y++) {
    for (int word = 0; 4L * word < bytes; word += sizeof *row / 4)
      WITH_FEW(find_majority, digits, (Samples *)((u32 *)row + word), in, word, y, size,
               out.shape.channels);
    memcpy(ROW(u8, out, y), row, bytes);
  }
}

static bool majority(Task *task) {
  return run_in_bands(task, task->shape.height, row_samples(task->shape) / 4 + 1, 0, majority_band,
                      NULL);
}

OPERATION(majority, .run_on_cpu = majority);
