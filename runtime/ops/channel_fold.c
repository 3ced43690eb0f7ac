// One u16 from all the channels of a wide pixel: the sum of u8s, or the index of the best sample.
#include "cpu/rows.h"

typedef void (*FoldRow)(u16 *out, const void *samples, int width, int channels);

VECTORISED static void sum_row(u16 *out, const void *samples, int width, int channels) {
  const u8 *pixel = samples;
  for (int x = 0; x < width; x++, pixel += channels) {
    u16 sum = 0;
    for (int c = 0; c < channels; c++)
      sum += pixel[c];
    out[x] = sum;
  }
}

// Two loops, because each of them vectorises.
#define DEFINE_BEST_ROW(T, name, greatest)                                                         \
  VECTORISED static void name##_##T(u16 *out, const void *samples, int width, int channels) {      \
    typedef __typeof__(_Generic((T)0, f32 : (u32)0, f64 : (u64)0, default : (UNSIGNED(T))0)) Rank; \
    const T *pixel = samples;                                                                      \
    for (int x = 0; x < width; x++, pixel += channels) {                                           \
      Rank best = (Rank)ALL_BITS(T);                                                               \
      for (int c = 0; c < channels; c++) {                                                         \
        Rank rank = (Rank)RANK(T, pixel[c], greatest);                                             \
        best = MIN(best, rank);                                                                    \
      }                                                                                            \
      u16 first = MAX_CHANNELS;                                                                    \
      for (u16 c = 0; c < (u16)channels; c++) {                                                    \
        Rank rank = (Rank)RANK(T, pixel[c], greatest);                                             \
        u16 index = rank == best ? c : MAX_CHANNELS;                                               \
        first = MIN(first, index);                                                                 \
      }                                                                                            \
      out[x] = first;                                                                              \
    }                                                                                              \
  }
NUMBER_TYPES(DEFINE_BEST_ROW, least, false)
NUMBER_TYPES(DEFINE_BEST_ROW, greatest, true)

static void fold_band(Band *band) {
  FoldRow fold_row = *(const FoldRow *)band->context;
  Shape shape = band->task->inputs[0].shape;
  Reader reader = reader_new(band, 0, shape.width);
  for (int y = band->first; y < band->end; y++)
    fold_row(ROW(u16, band->task->out, y), read_row(&reader, 0, y, shape.width), shape.width,
             shape.channels);
}

static bool fold(Task *task, FoldRow fold_row) {
  Shape shape = task->inputs[0].shape;
  return run_in_bands(task, shape.height, row_samples(shape), 0, fold_band,
                      (const void *)&fold_row);
}

#define BY_TYPE(T, name) [TYPE_##T] = name##_##T,

static bool channel_sum(Task *task) { return fold(task, sum_row); }

static bool channel_argmin(Task *task) {
  static const FoldRow rows[] = {NUMBER_TYPES(BY_TYPE, least)};
  return fold(task, rows[task->inputs[0].shape.type]);
}

static bool channel_argmax(Task *task) {
  static const FoldRow rows[] = {NUMBER_TYPES(BY_TYPE, greatest)};
  return fold(task, rows[task->inputs[0].shape.type]);
}

OPERATION(channel_sum, .fused_inputs = 1, .prologue_limit = 32, .run_on_cpu = channel_sum);
OPERATION(channel_argmin, .fused_inputs = 1, .prologue_limit = 32, .run_on_cpu = channel_argmin);
OPERATION(channel_argmax, .fused_inputs = 1, .prologue_limit = 32, .run_on_cpu = channel_argmax);
