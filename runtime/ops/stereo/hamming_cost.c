#include "cpu/band.h"
#include "pixel/stereo/signature.h"

VECTORISED static void add_costs(u8 *restrict costs, const u32 *mirrored, u32 own, int count,
                                 bool first) {
  for (int d = 0; d < count; d++)
    costs[d] = (first ? 0 : costs[d]) + count_bits(own ^ mirrored[d]);
}

static void hamming_cost_band(Band *band) {
  const Task *task = band->task;
  Plane left = task->inputs[0].plane, right = task->inputs[1].plane;
  int width = task->shape.width, count = task->shape.channels, bits = signature_bits(left.shape);
  int lowest = int_parameter(task, "min_disparity"), length = width + count - 1;
  // The right row from its end, so that rising disparities read rising addresses.
  u32 *mirrored = band_scratch(band, length * (i64)sizeof(u32));
  for (int y = band->first; y < band->end; y++)
    for (int word = 0; word < CEIL_DIV(bits, 32); word++) {
      for (int i = 0; i < length; i++)
        mirrored[i] = signature_word(ROW(u32, right, y), bits,
                                     (int)CLAMP((i64)width - 1 - lowest - i, 0, width - 1), word);
      for (int x = 0; x < width; x++)
        add_costs(ROW(u8, task->out, y) + (i64)x * count, mirrored + width - 1 - x,
                  signature_word(ROW(u32, left, y), bits, x, word), count, word == 0);
    }
}

static bool hamming_cost(Task *task) {
  return run_in_bands(task, task->shape.height, row_samples(task->shape), 0, hamming_cost_band,
                      NULL);
}

OPERATION(hamming_cost, .run_on_cpu = hamming_cost);
