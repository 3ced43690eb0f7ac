#include "pixel/noise.h"
#include "cpu/band.h"

VECTORISED static void noise_band(Band *band) {
  Plane out = band->task->out;
  u64 seed = (i64)parameter(band->task, "seed");
  int words = (int)CEIL_DIV(row_bytes(out.shape), 8);
  for (int y = band->first; y < band->end; y++)
    for (int word = 0; word < words; word++)
      ROW(u64, out, y)[word] = noise_word(out.shape.type, seed, y, word);
}

static bool noise(Task *task) {
  return run_in_bands(task, task->shape.height, row_bytes(task->shape), 0, noise_band, NULL);
}

OPERATION(noise, .keep = true, .run_on_cpu = noise);
