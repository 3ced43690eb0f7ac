// A Tally for each channel, as a row of four f64. The samples of a row fall on lanes that each keep
// to one channel, so the loops vectorise whatever the channel count.
#include "base/error.h"
#include "ops/measures/selection.h"
#include "pixel/measures/tally.h"
#include <stdlib.h>

// The parts do not depend on the number of threads, so neither does a sum of floats.
enum { MAX_PARTS = 64, SAMPLES_PER_PART = 1 << 18, LANES = 192, ROUNDS_PER_READ = 32 };

typedef struct Reduction {
  Measure measure;
  int parts, pixels; // The pixels that go once round the lanes.
  Tally *tallies;    // For each part and channel.
} Reduction;

// `first` and `second` hold extremes of the samples' type, or `first` holds sums.
typedef struct Lanes {
  void *first, *second;
  f64 *squares;
  i64 *counts;
} Lanes;

// `on` is NULL without a mask. `counts` goes down for each sample left out.
#define DEFINE_LOOPS(T, Sum)                                                                       \
  SHARED void widen_##T(T *restrict low, T *restrict high, const T *in, const bit *on, int n) {    \
    for (int i = 0; i < n; i++) {                                                                  \
      bool taken = (!on || on[i]) & (in[i] == in[i]);                                              \
      T lesser = taken ? in[i] : TOP(T), greater = taken ? in[i] : BOTTOM(T);                      \
      low[i] = RISING_BITS(T, lesser) < RISING_BITS(T, low[i]) ? lesser : low[i];                  \
      high[i] = RISING_BITS(T, greater) > RISING_BITS(T, high[i]) ? greater : high[i];             \
    }                                                                                              \
  }                                                                                                \
  SHARED void add_##T(Sum *restrict sums, f64 *restrict squares, i64 *restrict counts,             \
                      const T *in, const bit *on, int n, bool squared) {                           \
    for (int i = 0; i < n; i++) {                                                                  \
      bool taken = (!on || on[i]) & (in[i] == in[i]);                                              \
      T sample = taken ? in[i] : 0;                                                                \
      sums[i] += sample;                                                                           \
      if (squared)                                                                                 \
        squares[i] += (f64)sample * sample;                                                        \
      if (on || IS_FLOAT(T))                                                                       \
        counts[i] -= !taken;                                                                       \
    }                                                                                              \
  }                                                                                                \
  SHARED void take_##T(Measure measure, Lanes lanes, const T *in, const bit *on, int n) {          \
    if (measure == MEASURE_EXTREMES)                                                               \
      widen_##T(lanes.first, lanes.second, in, on, n);                                             \
    else if (measure == MEASURE_SUMS)                                                              \
      add_##T(lanes.first, lanes.squares, lanes.counts, in, on, n, false);                         \
    else                                                                                           \
      add_##T(lanes.first, lanes.squares, lanes.counts, in, on, n, true);                          \
  }                                                                                                \
  VECTORISED static void gather_##T(Measure measure, Lanes lanes, int width, const void *samples,  \
                                    const bit *on, int count) {                                    \
    for (int done = 0; done < count; done += width)                                                \
      if (on)                                                                                      \
        take_##T(measure, lanes, (const T *)samples + done, on + done, MIN(width, count - done));  \
      else                                                                                         \
        take_##T(measure, lanes, (const T *)samples + done, NULL, MIN(width, count - done));       \
  }                                                                                                \
  static void clear_##T(Measure measure, Lanes lanes, int i) {                                     \
    if (measure == MEASURE_EXTREMES)                                                               \
      ((T *)lanes.first)[i] = TOP(T), ((T *)lanes.second)[i] = BOTTOM(T);                          \
    else                                                                                           \
      ((Sum *)lanes.first)[i] = 0, lanes.squares[i] = 0, lanes.counts[i] = 0;                      \
  }                                                                                                \
  static Tally tally_##T(Measure measure, Lanes lanes, int i) {                                    \
    if (measure == MEASURE_EXTREMES)                                                               \
      return (Tally){((T *)lanes.first)[i], ((T *)lanes.second)[i], 0, 0};                         \
    Sum sum = ((Sum *)lanes.first)[i];                                                             \
    return IS_FLOAT(T) ? (Tally){(f64)sum, 0, lanes.squares[i], (f64)lanes.counts[i]}              \
                       : tally_of_integers((i64)sum, lanes.squares[i], lanes.counts[i]);           \
  }
INTEGER_TYPES(DEFINE_LOOPS, i64)
FLOAT_TYPES(DEFINE_LOOPS, f64)

#define LIST_LOOPS(T, ...) [TYPE_##T] = {gather_##T, clear_##T, tally_##T},
static const struct {
  void (*gather)(Measure, Lanes, int width, const void *samples, const bit *on, int count);
  void (*clear)(Measure, Lanes, int lane);
  Tally (*tally)(Measure, Lanes, int lane);
} loops[] = {NUMBER_TYPES(LIST_LOOPS, )};

static void reduce_part(const Reduction *job, int part, const Selection *selection, Lanes lanes) {
  Shape shape = selection->shape;
  int width = job->pixels * shape.channels, step = job->pixels * ROUNDS_PER_READ;
  int first = (int)((i64)shape.height * part / job->parts);
  int end = (int)((i64)shape.height * (part + 1) / job->parts);
  for (int i = 0; i < width; i++)
    loops[shape.type].clear(job->measure, lanes, i);
  for (int y = first; y < end; y++)
    for (int x = 0; x < shape.width; x += step) {
      int count = MIN(step, shape.width - x);
      loops[shape.type].gather(job->measure, lanes, width,
                               read_row(&selection->samples, x, y, count),
                               read_mask(selection, x, y, count), count * shape.channels);
    }
  for (int c = 0; c < shape.channels; c++) {
    Tally tally = tally_empty(job->measure);
    tally.count = (f64)(end - first) * shape.width;
    for (int i = c; i < width; i += shape.channels)
      tally = tally_merge(job->measure, tally, loops[shape.type].tally(job->measure, lanes, i));
    job->tallies[part * shape.channels + c] = tally;
  }
}

static void reduce_band(Band *band) {
  const Reduction *job = band->context;
  Selection selection = selection_new(band, job->pixels * ROUNDS_PER_READ);
  i64 bytes = 8L * job->pixels * selection.shape.channels;
  Lanes lanes = {band_scratch(band, bytes), band_scratch(band, bytes), band_scratch(band, bytes),
                 band_scratch(band, bytes)};
  for (int part = band->first; part < band->end; part++)
    reduce_part(job, part, &selection, lanes);
}

static bool reduce(Task *task) {
  Shape shape = task->inputs[0].shape;
  i64 samples = (i64)row_samples(shape) * shape.height;
  Reduction job = {int_parameter(task, "measure"),
                   (int)CLAMP(samples / SAMPLES_PER_PART, 1, MIN(MAX_PARTS, shape.height)),
                   shape.channels <= NARROW_CHANNELS ? 128 : CEIL_DIV(LANES, shape.channels), NULL};
  job.tallies = allocate(sizeof(Tally) * job.parts * shape.channels);
  bool done =
      job.tallies && run_in_bands(task, job.parts, samples / job.parts, 0, reduce_band, &job);
  for (int c = 0; done && c < shape.channels; c++) {
    Tally tally = tally_empty(job.measure);
    for (int part = 0; part < job.parts; part++)
      tally = tally_merge(job.measure, tally, job.tallies[part * shape.channels + c]);
    *ROW(Tally, task->out, c) = tally;
  }
  free(job.tallies);
  return done;
}

OPERATION(reduce, .fused_inputs = 2, .prologue_limit = 64, .whole_pixels = true,
          .run_on_cpu = reduce);
