// A Tally for each channel, as a row of four f64. The samples of a row fall on lanes that each keep
// to one channel, so the loops vectorise whatever the channel count.
#include "base/error.h"
#include "ops/measures/selection.h"
#include "pixel/measures/tally.h"
#include <stdlib.h>

// The parts do not depend on the number of threads, so neither does a sum of floats.
enum {
  MAX_PARTS = 64,
  SAMPLES_PER_PART = 1 << 18,
  LANES = 192,
  BUNDLE = 64,
  ROUNDS_PER_READ = 128
};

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

// What falls on a bundle of lanes from `lane` on: the samples from `first`, `first + step` and so
// on.
typedef struct Share {
  int lane, first, end, step;
} Share;

// `on` is NULL without a mask. `counts` goes down for each sample left out. Within one read, sums
// stay in the narrowest types that hold them, Part and Square, since those fill a vector best.
#define DEFINE_LOOPS(T, Part, Square, Sum)                                                         \
  SHARED T or_else_##T(T sample, bool taken, T other) {                                            \
    __typeof__(BITS_OF(sample)) mask = -(__typeof__(mask))taken;                                   \
    return FROM_BITS(T, (BITS_OF(sample) & mask) | (BITS_OF(other) & ~mask));                      \
  }                                                                                                \
  /* These take `n` lanes. With a constant n they stay in registers. */                            \
  SHARED void widen_##T(Lanes lanes, Share share, const T *in, const bit *on, int n) {             \
    T low[BUNDLE], high[BUNDLE];                                                                   \
    for (int i = 0; i < n; i++)                                                                    \
      low[i] = ((T *)lanes.first)[share.lane + i], high[i] = ((T *)lanes.second)[share.lane + i];  \
    for (i64 at = share.first; at < share.end; at += share.step)                                   \
      for (int i = 0; i < n; i++) {                                                                \
        bool taken = !on || on[at + i];                                                            \
        T lesser = or_else_##T(in[at + i], taken, TOP(T)),                                         \
          greater = or_else_##T(in[at + i], taken, BOTTOM(T));                                     \
        /* Of two zeros, -0 has all the bits of the other. */                                      \
        T tie = or_else_##T(lesser, IS_FLOAT(T) && lesser == low[i], 0);                           \
        low[i] = FROM_BITS(T, BITS_OF((T)MIN(low[i], lesser)) | BITS_OF(tie));                     \
        tie = or_else_##T(greater, IS_FLOAT(T) && greater == high[i], FROM_BITS(T, ALL_BITS(T)));  \
        high[i] = FROM_BITS(T, BITS_OF((T)MAX(high[i], greater)) & BITS_OF(tie));                  \
      }                                                                                            \
    for (int i = 0; i < n; i++)                                                                    \
      ((T *)lanes.first)[share.lane + i] = low[i], ((T *)lanes.second)[share.lane + i] = high[i];  \
  }                                                                                                \
  SHARED void add_##T(Lanes lanes, Share share, const T *in, const bit *on, int n, bool squared) { \
    Part sums[BUNDLE] = {0};                                                                       \
    Square squares[BUNDLE] = {0};                                                                  \
    __typeof__(BITS_OF(*in)) left_out[BUNDLE] = {0};                                               \
    for (i64 at = share.first; at < share.end; at += share.step)                                   \
      for (int i = 0; i < n; i++) {                                                                \
        bool taken = (!on || on[at + i]) & (in[at + i] == in[at + i]);                             \
        T sample = or_else_##T(in[at + i], taken, 0);                                              \
        sums[i] += sample;                                                                         \
        if (squared)                                                                               \
          squares[i] += (Square)sample * (Square)sample;                                           \
        if (on || IS_FLOAT(T))                                                                     \
          left_out[i] += !taken;                                                                   \
      }                                                                                            \
    for (int i = 0; i < n; i++)                                                                    \
      ((Sum *)lanes.first)[share.lane + i] += sums[i];                                             \
    for (int i = 0; squared && i < n; i++)                                                         \
      lanes.squares[share.lane + i] += squares[i];                                                 \
    for (int i = 0; (on || IS_FLOAT(T)) && i < n; i++)                                             \
      lanes.counts[share.lane + i] -= (i64)left_out[i];                                            \
  }                                                                                                \
  SHARED void take_share_##T(Measure measure, Lanes lanes, Share share, const T *in,               \
                             const bit *on, int n) {                                               \
    if (measure == MEASURE_EXTREMES)                                                               \
      widen_##T(lanes, share, in, on, n);                                                          \
    else if (measure == MEASURE_SUMS)                                                              \
      add_##T(lanes, share, in, on, n, false);                                                     \
    else                                                                                           \
      add_##T(lanes, share, in, on, n, true);                                                      \
  }                                                                                                \
  SHARED void take_##T(Measure measure, Lanes lanes, int width, const T *in, const bit *on,        \
                       int count) {                                                                \
    for (int lane = 0; lane < MIN(width, count); lane += BUNDLE) {                                 \
      int whole = width - lane < BUNDLE ? 0 : (count - lane - BUNDLE + width) / width;             \
      take_share_##T(measure, lanes, (Share){lane, lane, lane + whole * width, width}, in, on,     \
                     BUNDLE);                                                                      \
      for (int at = lane + whole * width; at < count; at += width)                                 \
        take_share_##T(measure, lanes, (Share){lane, at, at + 1, 1}, in, on,                       \
                       MIN(MIN(width - lane, count - at), BUNDLE));                                \
    }                                                                                              \
  }                                                                                                \
  VECTORISED static void gather_##T(Measure measure, Lanes lanes, int width, const void *samples,  \
                                    const bit *on, int count) {                                    \
    if (on)                                                                                        \
      take_##T(measure, lanes, width, samples, on, count);                                         \
    else                                                                                           \
      take_##T(measure, lanes, width, samples, NULL, count);                                       \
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
DEFINE_LOOPS(u8, u16, i32, i64)
DEFINE_LOOPS(i8, i16, i32, i64)
DEFINE_LOOPS(u16, i32, f64, i64)
DEFINE_LOOPS(i16, i32, f64, i64)
DEFINE_LOOPS(u32, i64, f64, i64)
DEFINE_LOOPS(i32, i64, f64, i64)
FLOAT_TYPES(DEFINE_LOOPS, f64, f64, f64)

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
  i64 bytes = 8L * ROUND_UP((i64)job->pixels * selection.shape.channels, BUNDLE);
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
                   shape.channels <= NARROW_CHANNELS ? BUNDLE : CEIL_DIV(LANES, shape.channels),
                   NULL};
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
