// The input comes with its border, and both it and the result are floats of one type.
#include "pixel/filters/row_sums.h"
#include "cpu/rows.h"

enum { STRIP_BYTES = 8192 };

#define DEFINE_SUMS(T, ...)                                                                        \
  SHARED void add_taps_##T(T *restrict sums, const T *entries, i64 step, i64 samples, bool first,  \
                           int taps) {                                                             \
    for (i64 i = 0; i < samples; i++) {                                                            \
      T sum = first ? 0 : sums[i];                                                                 \
      for (int tap = 0; tap < taps; tap++)                                                         \
        sum += entries[i + tap * step];                                                            \
      sums[i] = sum;                                                                               \
    }                                                                                              \
  }                                                                                                \
  VECTORISED static void sum_row_##T(void *sums, void *table, const void *row, int width,          \
                                     i64 step, i64 samples) {                                      \
    const T *level = row;                                                                          \
    for (i64 count = width, done = 0;; count /= 4, step *= 4, level = table) {                     \
      for (int left = taps_at_level(count); left > 0; left -= 4) {                                 \
        int taps = MIN(left, 4);                                                                   \
        WITH_FEW(add_taps_##T, taps, sums, level + done, step, samples, !done);                    \
        done += taps * step;                                                                       \
      }                                                                                            \
      if (is_last_level(count))                                                                    \
        return;                                                                                    \
      i64 end = done + samples + (count / 4 - 1) * 4 * step;                                       \
      INDEPENDENT for (i64 i = done; i < end; i++)((T *)table)[i] = SUM_OF_FOUR(level + i, step);  \
    }                                                                                              \
  }
FLOAT_TYPES(DEFINE_SUMS, )

static void row_sums_band(Band *band) {
  Shape shape = band->task->shape;
  int reach = band->task->inputs[0].shape.width - shape.width;
  i64 pixel = (i64)shape.channels * type_size(shape.type);
  int strip = (int)MIN(MAX(CEIL_DIV(STRIP_BYTES, pixel), 4L * reach), shape.width);
  __auto_type sum_row = shape.type == TYPE_f32 ? sum_row_f32 : sum_row_f64;
  Reader reader = reader_new(band, 0, strip + reach);
  void *table = band_scratch(band, (strip + reach) * pixel);
  for (int y = band->first; y < band->end; y++)
    for (int x = 0; x < shape.width; x += strip) {
      int count = MIN(strip, shape.width - x);
      sum_row(ROW(u8, band->task->out, y) + x * pixel, table,
              read_row(&reader, x, y, count + reach), reach + 1, shape.channels,
              (i64)count * shape.channels);
    }
}

static bool row_sums(Task *task) {
  return run_in_bands(task, task->shape.height, row_samples(task->inputs[0].shape), 0,
                      row_sums_band, NULL);
}

OPERATION(row_sums, .fused_inputs = 1, .prologue_limit = 16, .run_on_cpu = row_sums);
