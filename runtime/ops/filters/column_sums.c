// The sums of `height` rows at a fixed cost and without subtracting, so that a NaN or a huge value
// stays within its window. As in van Herk's algorithm, rows are cut into segments of that height,
// and a window is a suffix of one and a prefix of the next. Sums run in f64, and are divided by
// `divisor`. The input comes with its border, and both it and the result are floats of one type.
#include "base/settings.h"
#include "cpu/rows.h"
#include "pixel/filters/box.h"
#include <string.h>

enum { FEWEST_SAMPLES = 1024, MOST_SAMPLES = 4096, STRIPS_PER_THREAD = 4 };

// Adds the row to the sums, and writes (sums + addend) / divisor.
#define DEFINE_STEP(T, ...)                                                                        \
  VECTORISED static void step_##T(void *out, f64 *restrict sums, const void *row,                  \
                                  const void *addend, f64 divisor, int samples) {                  \
    INDEPENDENT for (int i = 0; i < samples; i++) {                                                \
      sums[i] += row ? ((const T *)row)[i] : 0;                                                    \
      f64 sum = addend ? sums[i] + ((const T *)addend)[i] : sums[i];                               \
      ((T *)out)[i] = divisor == 1 ? (T)sum : FLOAT_MEAN(T, sum, divisor);                         \
    }                                                                                              \
  }
FLOAT_TYPES(DEFINE_STEP, )

// A band is some of the strips of the segments.
static void column_sums_band(Band *band) {
  const Task *task = band->task;
  Shape shape = task->shape;
  int height = int_parameter(task, "height"), strip = *(const int *)band->context;
  int strips = CEIL_DIV(shape.width, strip);
  f64 divisor = parameter(task, "divisor");
  __auto_type step = shape.type == TYPE_f32 ? step_f32 : step_f64;
  i64 pixel = (i64)shape.channels * type_size(shape.type), bytes = (i64)strip * shape.channels * 8;
  Reader reader = reader_new(band, 0, strip);
  f64 *sums = band_scratch(band, bytes);
  void *unwanted = band_scratch(band, bytes);
  for (int item = band->first; item < band->end; item++) {
    int x = item % strips * strip, top = item / strips * height;
    int count = MIN(strip, shape.width - x), samples = count * shape.channels;
    memset(sums, 0, bytes);
    for (int y = top + height - 1; y >= top; y--)
      step(y < shape.height ? ROW(u8, task->out, y) + x * pixel : unwanted, sums,
           read_row(&reader, x, y, count), NULL, 1, samples);
    memset(sums, 0, bytes);
    for (int y = top; y < MIN(top + height, shape.height); y++) {
      u8 *out = ROW(u8, task->out, y) + x * pixel;
      step(out, sums, y > top ? read_row(&reader, x, y + height - 1, count) : NULL, out, divisor,
           samples);
    }
  }
}

static bool column_sums(Task *task) {
  Shape shape = task->shape;
  int height = int_parameter(task, "height"), segments = CEIL_DIV(shape.height, height);
  // Wide strips read faster, as long as there are enough for the threads.
  i64 share = (i64)row_samples(shape) * segments / settings.threads / STRIPS_PER_THREAD;
  int samples = (int)CLAMP(share, FEWEST_SAMPLES, MOST_SAMPLES),
      strip = CEIL_DIV(samples, shape.channels);
  return run_in_bands(task, CEIL_DIV(shape.width, strip) * segments, (i64)samples * height, 0,
                      column_sums_band, &strip);
}

OPERATION(column_sums, .fused_inputs = 1, .prologue_limit = 8, .run_on_cpu = column_sums);
