// Eight rows are weighed down and woven together, so that weighing across works on vectors too.
#include "ops/geometry/resize.h"

#include "ops/geometry/weave.h"
#include "ops/weigh.h"

enum { STRIP_SAMPLES = 512 };

typedef void (*AddRow)(void *sums, const void *row, f64 weight, bool first, i64 samples);

#define DEFINE_ADD_ROW(T, R)                                                                       \
  VECTORISED static void add_row_##T(void *restrict sums, const void *row, f64 weight, bool first, \
                                     i64 samples) {                                                \
    for (i64 i = 0; i < samples; i++) {                                                            \
      R sample = ((const T *)row)[i];                                                              \
      ((R *)sums)[i] = first ? (R)weight * sample : fma((R)weight, sample, ((R *)sums)[i]);        \
    }                                                                                              \
  }
#define WITH_REAL(T, ...) DEFINE_ADD_ROW(T, REAL_OF(T))
NUMBER_TYPES(WITH_REAL, )
#define LIST_ADD_ROW(T, ...) [TYPE_##T] = add_row_##T,
static const AddRow add_rows[] = {NUMBER_TYPES(LIST_ADD_ROW, )};

#define EACH_STRAND _Pragma("GCC unroll 1") for (int r = 0; r < STRANDS; r++)
#define DEFINE_ACROSS(R, ...)                                                                      \
  VECTORISED static void across_##R(void *restrict out, const void *in, const Span *spans,         \
                                    int count, int channels) {                                     \
    i64 pixel = (i64)channels * STRANDS;                                                           \
    R *to = out;                                                                                   \
    for (const Span *span = spans; span < spans + count; span++) {                                 \
      const R *from = (const R *)in + span->first * pixel,                                         \
              *last = from + (span->count - 1) * pixel;                                            \
      R head = span->head, body = span->body, tail = span->tail;                                   \
      for (i64 c = 0; c < pixel; c += STRANDS, to += STRANDS) {                                    \
        R sums[STRANDS];                                                                           \
        EACH_STRAND sums[r] = head * from[c + r];                                                  \
        for (const R *at = from + pixel; at < last; at += pixel)                                   \
          EACH_STRAND sums[r] = fma(body, at[c + r], sums[r]);                                     \
        if (last > from)                                                                           \
          EACH_STRAND sums[r] = fma(tail, last[c + r], sums[r]);                                   \
        EACH_STRAND to[r] = sums[r];                                                               \
      }                                                                                            \
    }                                                                                              \
  }
FLOAT_TYPES(DEFINE_ACROSS, )

// Part of the result's columns, and the source's columns that they need.
typedef struct Strip {
  int x, count, first, needed;
  Span *spans; // Counted from `first`.
} Strip;

static Strip strip_new(Band *band, Scale scale, int x, int count) {
  Strip strip = {x, count, span_of(scale, x).first, 0,
                 band_scratch(band, count * (i64)sizeof(Span))};
  for (int i = 0; i < count; i++) {
    Span *span = &strip.spans[i];
    *span = span_of(scale, x + i);
    span->first -= strip.first;
    strip.needed = MAX(strip.needed, span->first + span->count);
  }
  return strip;
}

static void resize_band(Band *band) {
  const Task *task = band->task;
  Scale across = scale_across(task), down = scale_down(task);
  Type type = task->inputs[0].shape.type, real = real_type(type);
  int channels = task->shape.channels, size = type_size(real);
  i64 fitting = (i64)STRIP_SAMPLES * MIN(across.to, across.from) / across.from / channels;
  int step = (int)ROUND_UP(MAX(fitting, 1), 8), count = CEIL_DIV(across.to, step);
  Strip *strips = band_scratch(band, count * (i64)sizeof *strips);
  for (int i = 0; i < count; i++)
    strips[i] = strip_new(band, across, i * step, MIN(step, across.to - i * step));
  int needed = (int)most_needed(across, step);
  Reader reader = reader_new(band, 0, needed);
  Writer writer = writer_new(band, step);
  i64 stride = ROUND_UP((i64)MAX(needed, step) * channels, 16) + 16;
  u8 *rows = real_row(band, real, STRANDS * stride),
     *woven = real_row(band, real, STRANDS * stride);

  for (int top = band->first; top < band->end; top += STRANDS) {
    int height = MIN(STRANDS, band->end - top);
    Span spans[STRANDS];
    for (int r = 0; r < height; r++)
      spans[r] = span_of(down, top + r);
    for (const Strip *strip = strips; strip < strips + count; strip++) {
      i64 samples = (i64)strip->needed * channels;
      for (int r = 0; r < height; r++)
        for (int tap = 0; tap < spans[r].count; tap++)
          add_rows[type](rows + r * stride * size,
                         read_row(&reader, strip->first, spans[r].first + tap, strip->needed),
                         SPAN_WEIGHT(spans[r], tap), tap == 0, samples);
      if (across.from != across.to) {
        weave(size, woven, rows, stride, samples);
        (real == TYPE_f32 ? across_f32 : across_f64)(rows, woven, strip->spans, strip->count,
                                                     channels);
        unweave(size, woven, stride, rows, (i64)strip->count * channels);
      }
      for (int r = 0; r < height; r++)
        write_reals(&writer, real, (across.from != across.to ? woven : rows) + r * stride * size,
                    strip->x, top + r, strip->count);
    }
  }
}

static bool resize(Task *task) {
  Shape from = task->inputs[0].shape, to = task->shape;
  i64 work = MAX((i64)row_samples(from) * from.height / to.height, row_samples(to));
  return run_in_bands(task, to.height, work, STRANDS, resize_band, NULL);
}

OPERATION(resize, .fused_inputs = 1, .prologue_limit = 16, .epilogue_limit = 32,
          .run_on_cpu = resize);
