// A row of counts for each channel; counts.h has the parameters.
#include "base/error.h"
#include "ops/measures/counts.h"
#include "ops/measures/selection.h"
#include <pthread.h>
#include <stdlib.h>

// Neighbours count into different copies, or in a flat image each would wait for the one before.
enum { CHUNK = 2048, COPIES = 4, FEW_COUNTERS = 4096, BYTE_VALUES = 256 };

// For every `step`th sample. Gives bins.count for one that is not counted.
#define DEFINE_LOOP(T, ...)                                                                        \
  VECTORISED static void find_bins_##T(u32 *restrict out, const void *samples, const bit *on,      \
                                       Bins bins, int count, int first, int step) {                \
    const T *in = samples;                                                                         \
    if (step > 1)                                                                                  \
      for (int i = first; i < count; i += step)                                                    \
        out[i] = scaled_bin(bins, in[i]);                                                          \
    else if (bins.binning != BY_SCALE)                                                             \
      for (int i = 0; i < count; i++)                                                              \
        out[i] = MIN(shifted_bin(bins, (int)bins.low, (int)in[i]), (u32)bins.count);               \
    else                                                                                           \
      for (int i = 0; i < count; i++)                                                              \
        out[i] = scaled_bin(bins, in[i]);                                                          \
    if (on && first == step - 1)                                                                   \
      for (int i = 0; i < count; i++)                                                              \
        out[i] = on[i] ? out[i] : (u32)bins.count;                                                 \
  }
NUMBER_TYPES(DEFINE_LOOP, )

#define LIST_LOOP(T, ...) [TYPE_##T] = find_bins_##T,
static __typeof__(&find_bins_u8) const find_bins[] = {NUMBER_TYPES(LIST_LOOP, )};

// Sample i counts into table i % tables, which is of channel i % channels.
#define DEFINE_COUNT(T)                                                                            \
  SHARED void count_##T(u64 *restrict counters, i64 pitch, int tables, const T *found,             \
                        int count) {                                                               \
    int i = 0;                                                                                     \
    if (tables % COPIES == 0)                                                                      \
      for (; i + tables <= count; i += tables)                                                     \
        for (i64 t = 0; t < tables; t += COPIES)                                                   \
          UNROLLED for (int k = 0; k < COPIES; k++)                                                \
              counters[(t + k) * pitch + found[i + t + k]]++;                                      \
    for (int t = 0; i < count; i++, t = t + 1 == tables ? 0 : t + 1)                               \
      counters[t * pitch + found[i]]++;                                                            \
  }
DEFINE_COUNT(u8)
DEFINE_COUNT(u32)

static void histogram_band(Band *band) {
  static pthread_mutex_t merging = PTHREAD_MUTEX_INITIALIZER;
  ChannelBins bins = bins_of(band->task);
  Shape shape = band->task->inputs[0].shape;
  int step = CEIL_DIV(CHUNK, shape.channels), count = bins.of->count, pitch = count + 1;
  int tables = shape.channels * (count * shape.channels <= FEW_COUNTERS ? COPIES : 1);
  int ranges = parameter_list(band->task, "low").count;
  Selection selection = selection_new(band, step);
  bool by_value = shape.type == TYPE_u8 && bins.of->binning == BY_TOP_BITS &&
                  count == BYTE_VALUES && !selection.mask_channels;
  u32 *found = band_scratch(band, 4L * step * shape.channels);
  u64 *counters = memset(band_scratch(band, 8L * tables * pitch), 0, 8L * tables * pitch);
  for (int y = band->first; y < band->end; y++)
    for (int x = 0; x < shape.width; x += step) {
      int pixels = MIN(step, shape.width - x), samples = pixels * shape.channels;
      const void *row = read_row(&selection.samples, x, y, pixels);
      if (by_value) {
        tables == COPIES ? count_u8(counters, BYTE_VALUES + 1, COPIES, row, samples)
                         : count_u8(counters, BYTE_VALUES + 1, tables, row, samples);
        continue;
      }
      const bit *on = read_mask(&selection, x, y, pixels);
      for (int c = 0; c < ranges; c++)
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): bits arrive as u8.
        find_bins[shape.type](found, row, on, bins.of[c], samples, c, ranges);
      count_u32(counters, pitch, tables, found, samples);
    }
  pthread_mutex_lock(&merging);
  for (int t = 0; t < tables; t++) {
    u64 *totals = (u64 *)band->context + (i64)(t % shape.channels) * count;
    for (int bin = 0; bin < count; bin++)
      totals[bin] += counters[t * pitch + bin];
  }
  pthread_mutex_unlock(&merging);
}

static bool histogram(Task *task) {
  Shape shape = task->inputs[0].shape;
  int bins = int_parameter(task, "bins");
  u64 *totals = allocate(sizeof *totals * bins * shape.channels);
  bool done = totals && run_in_bands(task, shape.height, row_samples(shape),
                                     CEIL_DIV(bins, shape.width), histogram_band, totals);
  if (done)
    receive_counts(task, totals);
  free(totals);
  return done;
}

OPERATION(histogram, .fused_inputs = 2, .prologue_limit = 64, .whole_pixels = true, .to_host = true,
          .run_on_cpu = histogram);
