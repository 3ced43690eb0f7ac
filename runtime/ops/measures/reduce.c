// A Tally for each channel, as a row of four f64. The samples of a row fall on lanes that each keep
// to one channel, so the loops vectorise whatever the channel count.
#include "base/error.h"
#include "ops/measures/selection.h"
#include "pixel/measures/tally.h"
#include <stdlib.h>

// The parts do not depend on the number of threads, so neither does a sum of floats.
enum { MAX_PARTS = 64, SAMPLES_PER_PART = 1 << 18, LANES = 192, BUNDLE = 64, MOST_ROUNDS = 255 };

typedef struct Reduction {
  Measure measure;
  int parts, pixels; // The pixels that go once round the lanes.
  Tally *tallies;    // For each part and channel.
} Reduction;

// `first` and `second` hold extremes of the samples' type, or `first` holds sums.
typedef struct Lanes {
  int width;
  void *first, *second;
  f64 *squares;
  i64 *counts; // Goes down for each sample left out.
} Lanes;

// Rows that go round the lanes at most MOST_ROUNDS times in all. Only a single one has a mask.
typedef struct Batch {
  const u8 *data;
  i64 pitch;
  const bit *on;
  int rows, samples;
} Batch;

typedef u16 Pairs __attribute__((vector_size(BUNDLE / 2), aligned(1), may_alias));
typedef u32 Quads __attribute__((vector_size(BUNDLE / 2)));

// Of the whole bundles from `lane`. Widening bytes takes shuffles, so this adds neighbours as one
// number and the upper ones on their own, and takes the difference.
SHARED void add_bytes(u16 *sums, i32 *squares, bool squared, Batch batch, int lane, int width) {
  Pairs both[2] = {0}, upper[2] = {0};
  Quads both_squares[2][2] = {0}, upper_squares[2][2] = {0};
  for (int y = 0; y < batch.rows; y++)
    for (i64 at = lane; at + BUNDLE <= batch.samples; at += width)
      UNROLLED for (int half = 0; half < 2; half++) {
        Pairs pairs = ((const Pairs *)(batch.data + y * batch.pitch + at))[half];
        both[half] += pairs, upper[half] += pairs >> 8;
        UNROLLED for (int side = 0; side < 2 * squared; side++) {
          Pairs bytes = pairs >> 8 * side & 0xFF;
          Quads products = (Quads)(bytes * bytes);
          both_squares[half][side] += products, upper_squares[half][side] += products >> 16;
        }
      }
  UNROLLED for (int half = 0; half < 2; half++, sums += BUNDLE / 2, squares += BUNDLE / 2) {
    Pairs lower = both[half] - (upper[half] << 8);
    for (i64 i = 0; i < BUNDLE / 4; i++)
      sums[2 * i] = lower[i], sums[2 * i + 1] = upper[half][i];
    UNROLLED for (int side = 0; side < 2 * squared; side++) {
      Quads high = upper_squares[half][side], low = both_squares[half][side] - (high << 16);
      for (int i = 0; i < BUNDLE / 8; i++)
        squares[4 * i + side] = (i32)low[i], squares[4 * i + side + 2] = (i32)high[i];
    }
  }
}

// function(measure, ...), compiled anew for each measure.
#define WITH_MEASURE(function, measure, ...)                                                       \
  ((measure) == MEASURE_EXTREMES  ? function(MEASURE_EXTREMES, __VA_ARGS__)                        \
   : (measure) == MEASURE_SUMS    ? function(MEASURE_SUMS, __VA_ARGS__)                            \
   : (measure) == MEASURE_SQUARES ? function(MEASURE_SQUARES, __VA_ARGS__)                         \
                                  : function(MEASURE_ON, __VA_ARGS__))

// A Bundle is some lanes in registers for the length of a batch. It has the narrowest types that
// last so long, since those fill a vector best.
#define DEFINE_LOOPS(T, Bits, SignedBits, Part, Square, Sum)                                       \
  typedef struct Bundle_##T {                                                                      \
    T low[BUNDLE], high[BUNDLE];                                                                   \
    /* Of floats, the least bit patterns are those of +0 and -0, which compare as equal. */        \
    Bits least_bits[BUNDLE], left_out[BUNDLE], nonzero[BUNDLE];                                    \
    SignedBits least_signed[BUNDLE];                                                               \
    Part sums[BUNDLE];                                                                             \
    Square squares[BUNDLE];                                                                        \
  } Bundle_##T;                                                                                    \
  SHARED T or_else_##T(T sample, bool taken, T other) {                                            \
    Bits mask = -(Bits)taken;                                                                      \
    return FROM_BITS(T, (BITS_OF(sample) & mask) | (BITS_OF(other) & ~mask));                      \
  }                                                                                                \
  SHARED void take_##T(Measure measure, Bundle_##T *to, int i, T sample, bool taken) {             \
    if (measure == MEASURE_EXTREMES) {                                                             \
      T lesser = or_else_##T(sample, taken, TOP(T)),                                               \
        greater = or_else_##T(sample, taken, BOTTOM(T));                                           \
      to->low[i] = MIN(to->low[i], lesser), to->high[i] = MAX(to->high[i], greater);               \
      if (IS_FLOAT(T)) {                                                                           \
        to->least_bits[i] = MIN(to->least_bits[i], (Bits)BITS_OF(lesser));                         \
        to->least_signed[i] = MIN(to->least_signed[i], (SignedBits)BITS_OF(lesser));               \
      }                                                                                            \
      return;                                                                                      \
    }                                                                                              \
    taken &= sample == sample;                                                                     \
    sample = or_else_##T(sample, taken, 0);                                                        \
    if (measure == MEASURE_ON)                                                                     \
      to->nonzero[i] += sample != 0;                                                               \
    else                                                                                           \
      to->sums[i] += sample, to->left_out[i] += !taken;                                            \
    if (measure == MEASURE_SQUARES)                                                                \
      to->squares[i] += (Square)sample * (Square)sample;                                           \
  }                                                                                                \
  SHARED void drain_##T(Measure measure, Lanes to, int lane, const Bundle_##T *from, bool skips) { \
    T *lows = (T *)to.first + lane, *highs = (T *)to.second + lane;                                \
    INDEPENDENT for (int i = 0; i < BUNDLE; i++) {                                                 \
      if (measure == MEASURE_EXTREMES) {                                                           \
        T low = from->low[i], high = from->high[i], minus_zero = (T)-0.0;                          \
        if (IS_FLOAT(T)) {                                                                         \
          low = low != 0                                                   ? low                   \
                : from->least_signed[i] == (SignedBits)BITS_OF(minus_zero) ? minus_zero            \
                                                                           : 0;                    \
          high = high != 0 ? high : from->least_bits[i] ? minus_zero : 0;                          \
        }                                                                                          \
        lows[i] = LESSER(T, lows[i], low), highs[i] = GREATER(T, highs[i], high);                  \
      } else {                                                                                     \
        ((Sum *)to.first)[lane + i] +=                                                             \
            measure == MEASURE_ON ? (Sum)from->nonzero[i] : from->sums[i];                         \
      }                                                                                            \
      if (measure == MEASURE_SQUARES)                                                              \
        to.squares[lane + i] += from->squares[i];                                                  \
      if (skips && (measure == MEASURE_SUMS || measure == MEASURE_SQUARES))                        \
        to.counts[lane + i] -= (i64)from->left_out[i];                                             \
    }                                                                                              \
  }                                                                                                \
  SHARED void take_batch_##T(Measure measure, Lanes lanes, Batch batch, bool masked) {             \
    for (int lane = 0; lane < lanes.width; lane += BUNDLE) {                                       \
      Bundle_##T own;                                                                              \
      for (int i = 0; i < BUNDLE; i++)                                                             \
        if (measure == MEASURE_EXTREMES)                                                           \
          own.low[i] = TOP(T), own.high[i] = BOTTOM(T), own.least_bits[i] = 1,                     \
          own.least_signed[i] = 0;                                                                 \
        else                                                                                       \
          own.sums[i] = 0, own.squares[i] = 0, own.left_out[i] = own.nonzero[i] = 0;               \
      int used = MIN(lanes.width - lane, BUNDLE);                                                  \
      int end = used < BUNDLE ? lane                                                               \
                              : lane + (batch.samples - lane - BUNDLE + lanes.width) /             \
                                           lanes.width * lanes.width;                              \
      if (TYPE_##T == TYPE_u8 && !masked && end > lane &&                                          \
          (measure == MEASURE_SUMS || measure == MEASURE_SQUARES))                                 \
        add_bytes((u16 *)own.sums, (i32 *)own.squares, measure == MEASURE_SQUARES, batch, lane,    \
                  lanes.width);                                                                    \
      else                                                                                         \
        for (int y = 0; y < batch.rows; y++)                                                       \
          for (i64 at = lane; at < end; at += lanes.width)                                         \
            for (int i = 0; i < BUNDLE; i++)                                                       \
              take_##T(measure, &own, i, ROW(const T, batch, y)[at + i],                           \
                       !masked || batch.on[at + i]);                                               \
      for (int at = end; at < batch.samples; at += lanes.width)                                    \
        for (int y = 0; y < batch.rows; y++)                                                       \
          for (int i = 0; i < MIN(used, batch.samples - at); i++)                                  \
            take_##T(measure, &own, i, ROW(const T, batch, y)[at + i],                             \
                     !masked || batch.on[at + i]);                                                 \
      drain_##T(measure, lanes, lane, &own, masked || IS_FLOAT(T));                                \
    }                                                                                              \
  }                                                                                                \
  VECTORISED static void gather_##T(Measure measure, const Lanes *lanes, const Batch *batch) {     \
    batch->on ? WITH_MEASURE(take_batch_##T, measure, *lanes, *batch, true)                        \
              : WITH_MEASURE(take_batch_##T, measure, *lanes, *batch, false);                      \
  }                                                                                                \
  static void clear_##T(Measure measure, Lanes lanes) {                                            \
    for (int i = 0; i < ROUND_UP(lanes.width, BUNDLE); i++)                                        \
      if (measure == MEASURE_EXTREMES)                                                             \
        ((T *)lanes.first)[i] = TOP(T), ((T *)lanes.second)[i] = BOTTOM(T);                        \
      else                                                                                         \
        ((Sum *)lanes.first)[i] = 0, lanes.squares[i] = 0, lanes.counts[i] = 0;                    \
  }                                                                                                \
  /* Of a channel that has met so many samples. */                                                 \
  static Tally tally_##T(Measure measure, Lanes lanes, int channel, int channels, i64 count) {     \
    T low = TOP(T), high = BOTTOM(T);                                                              \
    Sum sum = 0;                                                                                   \
    f64 squares = 0;                                                                               \
    for (int i = channel; i < lanes.width; i += channels)                                          \
      if (measure == MEASURE_EXTREMES)                                                             \
        low = LESSER(T, low, ((T *)lanes.first)[i]),                                               \
        high = GREATER(T, high, ((T *)lanes.second)[i]);                                           \
      else                                                                                         \
        sum += ((Sum *)lanes.first)[i], squares += lanes.squares[i], count += lanes.counts[i];     \
    return measure == MEASURE_EXTREMES ? (Tally){low, high, 0, 0}                                  \
           : IS_FLOAT(T)               ? (Tally){(f64)sum, 0, squares, (f64)count}                 \
                                       : tally_of_integers((i64)sum, squares, count);                            \
  }
DEFINE_LOOPS(u8, u8, i8, u16, i32, i64)
DEFINE_LOOPS(i8, u8, i8, i16, i32, i64)
DEFINE_LOOPS(u16, u16, i16, i32, f64, i64)
DEFINE_LOOPS(i16, u16, i16, i32, f64, i64)
DEFINE_LOOPS(u32, u32, i32, i64, f64, i64)
DEFINE_LOOPS(i32, u32, i32, i64, f64, i64)
DEFINE_LOOPS(f32, u32, i32, f64, f64, f64)
DEFINE_LOOPS(f64, u64, i64, f64, f64, f64)

#define LIST_LOOPS(T, ...) [TYPE_##T] = {gather_##T, clear_##T, tally_##T},
static const struct {
  __typeof__(&gather_u8) gather;
  __typeof__(&clear_u8) clear;
  __typeof__(&tally_u8) tally;
} loops[] = {NUMBER_TYPES(LIST_LOOPS, )};

static void reduce_part(const Reduction *job, int part, const Selection *selection, Lanes lanes) {
  Shape shape = selection->shape;
  const Program *program = selection->samples.program;
  int step = job->pixels * MOST_ROUNDS, rows = 1;
  int first = (int)((i64)shape.height * part / job->parts);
  int end = (int)((i64)shape.height * (part + 1) / job->parts);
  i64 pitch = 0;
  if (!selection->mask_channels && rows_in_place(program, 0, 0, shape.width))
    rows = MAX(step / ROUND_UP(shape.width, job->pixels), 1), pitch = program->sources->pitch;
  loops[shape.type].clear(job->measure, lanes);
  for (int y = first; y < end; y += rows)
    for (int x = 0; x < shape.width; x += step) {
      int count = MIN(step, shape.width - x);
      Batch batch = {read_row(&selection->samples, x, y, count), pitch,
                     read_mask(selection, x, y, count), MIN(rows, end - y), count * shape.channels};
      loops[shape.type].gather(job->measure, &lanes, &batch);
    }
  for (int c = 0; c < shape.channels; c++)
    job->tallies[part * shape.channels + c] = loops[shape.type].tally(
        job->measure, lanes, c, shape.channels, (i64)(end - first) * shape.width);
}

static void reduce_band(Band *band) {
  const Reduction *job = band->context;
  Shape shape = band->task->inputs[0].shape;
  Selection selection = selection_new(band, MIN(job->pixels * MOST_ROUNDS, shape.width));
  int width = job->pixels * shape.channels;
  i64 bytes = 8L * ROUND_UP((i64)width, BUNDLE);
  Lanes lanes = {width, band_scratch(band, bytes), band_scratch(band, bytes),
                 band_scratch(band, bytes), band_scratch(band, bytes)};
  for (int part = band->first; part < band->end; part++)
    reduce_part(job, part, &selection, lanes);
}

static bool reduce(Task *task) {
  Shape shape = task->inputs[0].shape;
  i64 samples = (i64)row_samples(shape) * shape.height;
  Reduction job = {int_parameter(task, "measure"),
                   (int)CLAMP(samples / SAMPLES_PER_PART, 1, MIN(MAX_PARTS, shape.height)),
                   shape.channels <= NARROW_CHANNELS ? BUNDLE / (shape.channels & -shape.channels)
                                                     : CEIL_DIV(LANES, shape.channels),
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

OPERATION(reduce, .fused_inputs = 2, .prologue_limit = 64, .whole_pixels = true, .to_host = true,
          .run_on_cpu = reduce);
