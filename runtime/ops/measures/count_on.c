// How many pixels of a one-channel `bit` image are on, as one f64.
#include "cpu/rows.h"
#include <string.h>

VECTORISED static i64 count_row(const u8 *bits, int width) {
  i64 count = 0, words = width / 64;
  for (i64 i = 0; i < words; i++) {
    u64 word;
    memcpy(&word, bits + 8 * i, 8);
    count += __builtin_popcountll(word);
  }
  u64 rest = 0;
  memcpy(&rest, bits + 8 * words, CEIL_DIV(width % 64, 8));
  return count + __builtin_popcountll(rest & ((1ULL << width % 64) - 1));
}

static void count_band(Band *band) {
  int width = band->task->inputs[0].shape.width;
  Reader reader = reader_new(band, 0, width);
  i64 count = 0;
  for (int y = band->first; y < band->end; y++)
    count += count_row(read_row(&reader, 0, y, width), width);
  __atomic_fetch_add((i64 *)band->context, count, __ATOMIC_RELAXED);
}

static bool count_on(Task *task) {
  Shape shape = task->inputs[0].shape;
  i64 count = 0;
  bool done = run_in_bands(task, shape.height, shape.width, 0, count_band, &count);
  *ROW(f64, task->out, 0) = (f64)count;
  return done;
}

OPERATION(count_on, .fused_inputs = 1, .prologue_limit = 64, .run_on_cpu = count_on);
