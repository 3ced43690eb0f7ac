// Counts as f64: a column for each bin and a row for each channel.
#include "ops/measures/selection.h"
#include <pthread.h>
#include <string.h>

// Neighbours count into different copies, or in a flat image each would wait for the one before.
enum { CHUNK = 2048, COPIES = 4, FEW_COUNTERS = 4096 };

Bins bins_of(const Task *task) {
  f64 low = parameter(task, "low"), high = parameter(task, "high");
  int count = task->shape.width, shift;
  // The nudge keeps a sample on the edge between two bins from being rounded into the lower one.
  f64 scale = high == low ? 0 : count / (high / 2 - low / 2) * (1 + 0x1p-50);
  bool by_shift = type_bits(task->inputs[0].shape.type) <= 16 && low == floor(low) &&
                  MAX(fabs(low), fabs(high)) < 1 << 24 &&
                  frexp((high - low) / count, &shift) == 0.5 && shift >= 1;
  return (Bins){low, high, low / 2, MIN(scale, 0x1p1023), count, by_shift ? shift - 1 : -1};
}

// Gives bins.count for a sample that is not counted.
#define DEFINE_LOOP(T, ...)                                                                        \
  VECTORISED static void find_bins_##T(u32 *restrict out, const void *samples, const bit *on,      \
                                       Bins bins, int count) {                                     \
    const T *in = samples;                                                                         \
    if (bins.shift >= 0)                                                                           \
      for (int i = 0; i < count; i++)                                                              \
        out[i] = MIN(shifted_bin(bins, (int)bins.low, (int)in[i]), (u32)bins.count);               \
    else                                                                                           \
      for (int i = 0; i < count; i++)                                                              \
        out[i] = scaled_bin(bins, in[i]);                                                          \
    if (on)                                                                                        \
      for (int i = 0; i < count; i++)                                                              \
        out[i] = on[i] ? out[i] : (u32)bins.count;                                                 \
  }
NUMBER_TYPES(DEFINE_LOOP, )

#define LIST_LOOP(T, ...) [TYPE_##T] = find_bins_##T,
static void (*const find_bins[])(u32 *restrict, const void *, const bit *, Bins,
                                 int) = {NUMBER_TYPES(LIST_LOOP, )};

// Sample i counts into table i % tables, which is of channel i % channels.
static void count_bins(u64 *counters, i64 pitch, int tables, const u32 *found, int count) {
  int i = 0;
  if (tables % COPIES == 0)
    for (; i + tables <= count; i += tables)
      for (int t = 0; t < tables; t += COPIES)
        UNROLLED for (int k = t; k < t + COPIES; k++) counters[k * pitch + found[i + k]]++;
  for (int t = 0; i < count; i++, t = t + 1 == tables ? 0 : t + 1)
    counters[t * pitch + found[i]]++;
}

static void histogram_band(Band *band) {
  static pthread_mutex_t merging = PTHREAD_MUTEX_INITIALIZER;
  Bins bins = bins_of(band->task);
  Shape shape = band->task->inputs[0].shape;
  int step = CEIL_DIV(CHUNK, shape.channels), pitch = bins.count + 1;
  int tables = shape.channels * (bins.count * shape.channels <= FEW_COUNTERS ? COPIES : 1);
  Selection selection = selection_new(band, step);
  u32 *found = band_scratch(band, 4L * step * shape.channels);
  u64 *counters = memset(band_scratch(band, 8L * tables * pitch), 0, 8L * tables * pitch);
  for (int y = band->first; y < band->end; y++)
    for (int x = 0; x < shape.width; x += step) {
      int count = MIN(step, shape.width - x);
      // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): bits arrive as u8.
      find_bins[shape.type](found, read_row(&selection.samples, x, y, count),
                            read_mask(&selection, x, y, count), bins, count * shape.channels);
      count_bins(counters, pitch, tables, found, count * shape.channels);
    }
  pthread_mutex_lock(&merging);
  for (int t = 0; t < tables; t++)
    for (int bin = 0; bin < bins.count; bin++)
      ROW(f64, band->task->out, t % shape.channels)[bin] += (f64)counters[t * pitch + bin];
  pthread_mutex_unlock(&merging);
}

static bool histogram(Task *task) {
  Shape shape = task->inputs[0].shape;
  memset(task->out.data, 0, shape_bytes(task->shape));
  return run_in_bands(task, shape.height, row_samples(shape),
                      CEIL_DIV(task->shape.width, shape.width), histogram_band, NULL);
}

OPERATION(histogram, .fused_inputs = 2, .prologue_limit = 64, .whole_pixels = true,
          .run_on_cpu = histogram);
