// As many rows as a vector has lanes are weighed down and woven together, so that weighing across
// works on vectors too. A pixel of three or four f32s is a vector as it is, and needs no weaving.
#include "ops/geometry/resize.h"

#include "ops/geometry/turn.h"
#include "ops/weigh.h"
#include <string.h>

enum { STRIP_SAMPLES = 16384, MOST_LANES = 8 };

// Weighs one or two rows, and adds them to the sums unless they are the `first`.
#define DEFINE_ADD_ROWS(T, ...)                                                                    \
  VECTORISED static void add_rows_##T(void *restrict sums, const void *const *rows,                \
                                      const f64 *weights, bool first, i64 samples) {               \
    typedef REAL_OF(T) R;                                                                          \
    const T *one = rows[0], *other = rows[1];                                                      \
    R weight = weights[0], other_weight = weights[1];                                              \
    for (i64 i = 0; i < samples; i++) {                                                            \
      R sum = first ? weight * (R)one[i] : fma(weight, (R)one[i], ((R *)sums)[i]);                 \
      ((R *)sums)[i] = other ? fma(other_weight, (R)other[i], sum) : sum;                          \
    }                                                                                              \
  }
NUMBER_TYPES(DEFINE_ADD_ROWS, )
#define LIST_ADD_ROWS(T, ...) [TYPE_##T] = add_rows_##T,
static __typeof__(&add_rows_u8) const add_rows[] = {NUMBER_TYPES(LIST_ADD_ROWS, )};

// A Span with its weights as the reals that they multiply.
typedef struct Weights {
  int first, count;
  union {
    f32 f32[3];
    f64 f64[3];
  } of;
} Weights;

typedef f32 Pixel __attribute__((vector_size(4 * sizeof(f32)), aligned(sizeof(f32)), may_alias));

// A pixel is `pixel` reals, taken in vectors V of Rs. The next pixel mends what the last one
// spoils.
#define DEFINE_ACROSS(name, R, V)                                                                  \
  SHARED void name(R *restrict to, const R *in, const Weights *spans, int count, i64 pixel) {      \
    _Pragma("GCC unroll 2") for (const Weights *span = spans; span < spans + count;                \
                                 span++, to += pixel) {                                            \
      const R *from = in + span->first * pixel, *last = from + (span->count - 1) * pixel;          \
      const R *weights = span->of.R;                                                               \
      for (i64 c = 0; c < pixel; c += sizeof(V) / sizeof(R)) {                                     \
        V sums = weights[0] * *(const V *)(from + c);                                              \
        if (__builtin_expect(span->count == 2, 1)) {                                               \
          ADD_WEIGHED(V, sums, weights[2], from + pixel + c);                                      \
        } else if (span->count > 2) {                                                              \
          for (const R *at = from + pixel; at < last; at += pixel)                                 \
            ADD_WEIGHED(V, sums, weights[1], at + c);                                              \
          ADD_WEIGHED(V, sums, weights[2], last + c);                                              \
        }                                                                                          \
        *(V *)(to + c) = sums;                                                                     \
      }                                                                                            \
    }                                                                                              \
  }
DEFINE_ACROSS(across_pixels, f32, Pixel)

VECTORISED static void across_row(void *out, const void *in, const Weights *spans, int count,
                                  int channels) {
  channels == 3 ? across_pixels(out, in, spans, count, 3) : across_pixels(out, in, spans, count, 4);
}

// A column of the woven rows is one vector.
#define DEFINE_WOVEN(R, ...)                                                                       \
  DEFINE_ACROSS(across_vectors_##R, R, VECTOR_OF(R))                                               \
  SHARED void across_sized_##R(R *out, const R *in, const Weights *spans, int count,               \
                               i64 channels) {                                                     \
    across_vectors_##R(out, in, spans, count, channels *LANES(R));                                 \
  }                                                                                                \
  VECTORISED static void across_##R(void *out, const void *in, const Weights *spans, int count,    \
                                    int channels) {                                                \
    WITH_FEW(across_sized_##R, channels, out, in, spans, count);                                   \
  }
FLOAT_TYPES(DEFINE_WOVEN, )

// Part of the result's columns, and the source's columns that they need.
typedef struct Strip {
  int x, count, first, needed;
  Weights *spans; // Counted from `first`.
} Strip;

static Strip strip_new(Band *band, Type real, Scale scale, int x, int count) {
  Strip strip = {x, count, span_of(scale, x).first, 0,
                 band_scratch(band, count * (i64)sizeof(Weights))};
  for (int i = 0; i < count; i++) {
    Span span = span_of(scale, x + i);
    Weights *to = &strip.spans[i];
    *to =
        (Weights){span.first - strip.first, span.count, {.f64 = {span.head, span.body, span.tail}}};
    if (real == TYPE_f32)
      memcpy(&to->of, (f32[]){(f32)span.head, (f32)span.body, (f32)span.tail}, sizeof to->of.f32);
    strip.needed = MAX(strip.needed, to->first + to->count);
  }
  return strip;
}

static void weigh_down(void *sums, const Reader readers[2], const Strip *strip, Span span,
                       Shape from) {
  for (int tap = 0; tap < span.count; tap += 2) {
    const void *rows[2] = {0};
    f64 weights[] = {SPAN_WEIGHT(span, tap), SPAN_WEIGHT(span, tap + 1)};
    for (int i = 0; i < MIN(2, span.count - tap); i++)
      rows[i] = read_row(&readers[i], strip->first, span.first + tap + i, strip->needed);
    add_rows[from.type](sums, rows, weights, tap == 0, (i64)strip->needed * from.channels);
  }
}

static void resize_band(Band *band) {
  const Task *task = band->task;
  Scale across = scale_across(task), down = scale_down(task);
  Type real = real_type(task->inputs[0].shape.type);
  int channels = task->shape.channels, size = type_size(real);
  bool weaves = across.from != across.to && (real != TYPE_f32 || channels < 3 || channels > 4);
  int strands = weaves ? VECTOR_BYTES / size : 1;
  i64 fitting = (i64)STRIP_SAMPLES / strands * MIN(across.to, across.from) / across.from / channels;
  int step = (int)ROUND_UP(MAX(fitting, 1), 8), count = CEIL_DIV(across.to, step);
  Strip *strips = band_scratch(band, count * (i64)sizeof *strips);
  for (int i = 0; i < count; i++)
    strips[i] = strip_new(band, real, across, i * step, MIN(step, across.to - i * step));
  int needed = (int)most_needed(across, step);
  Reader readers[] = {reader_new(band, 0, needed), reader_new(band, 0, needed)};
  Writer writer = writer_new(band, step);
  i64 stride = ROUND_UP((i64)MAX(needed, step) * channels, 16) + 16;
  u8 *rows = real_row(band, real, strands * stride),
     *woven = real_row(band, real, strands * stride);

  for (int top = band->first; top < band->end; top += strands) {
    int height = MIN(strands, band->end - top);
    Span spans[MOST_LANES];
    for (int r = 0; r < height; r++)
      spans[r] = span_of(down, top + r);
    for (const Strip *strip = strips; strip < strips + count; strip++) {
      i64 samples = (i64)strip->needed * channels;
      for (int r = 0; r < height; r++)
        weigh_down(rows + r * stride * size, readers, strip, spans[r], task->inputs[0].shape);
      if (weaves) {
        turn_block(size, woven, VECTOR_BYTES, rows, stride * size, (int)samples, strands);
        (real == TYPE_f32 ? across_f32 : across_f64)(rows, woven, strip->spans, strip->count,
                                                     channels);
        turn_block(size, woven, stride * size, rows, VECTOR_BYTES, strands,
                   strip->count * channels);
      } else if (across.from != across.to) {
        across_row(woven, rows, strip->spans, strip->count, channels);
      }
      for (int r = 0; r < height; r++)
        write_reals(&writer, real, (across.from != across.to ? woven : rows) + r * stride * size,
                    strip->x, top + r, strip->count);
    }
  }
}

SHARED void pick_sized(u8 *restrict out, const u8 *row, const int *columns, int count, i64 size) {
#pragma GCC unroll 4
  for (i64 x = 0; x < count; x++)
    memcpy(out + x * size, row + columns[x] * size, size);
}

static void pick(u8 *out, const u8 *row, const int *columns, int count, int size) {
#define FIXED(bytes)                                                                               \
  if (size == (bytes))                                                                             \
    return pick_sized(out, row, columns, count, bytes);
  COMMON_PIXEL_SIZES(FIXED)
  pick_sized(out, row, columns, count, size);
}

static void nearest_band(Band *band) {
  const Task *task = band->task;
  Scale across = scale_across(task), down = scale_down(task);
  int *columns = band_scratch(band, across.to * (i64)sizeof *columns);
  for (int x = 0; x < across.to; x++)
    columns[x] = span_of(across, x).first;
  Reader reader = reader_new(band, 0, across.from);
  Writer writer = writer_new(band, across.to);
  for (int y = band->first; y < band->end; y++) {
    pick(begin_row(&writer, 0, y), read_row(&reader, 0, span_of(down, y).first, across.from),
         columns, across.to, task->shape.channels * type_size(task->shape.type));
    end_row(&writer, 0, y, across.to);
  }
}

static void halving_band(Band *band) {
  Shape to = band->task->shape;
  Reader upper = reader_new(band, 0, 2 * to.width), lower = reader_new(band, 0, 2 * to.width);
  Writer writer = writer_new(band, to.width);
  for (int y = band->first; y < band->end; y++) {
    halve(to.type, begin_row(&writer, 0, y), read_row(&upper, 0, 2 * y, 2 * to.width),
          read_row(&lower, 0, 2 * y + 1, 2 * to.width), to.width, to.channels);
    end_row(&writer, 0, y, to.width);
  }
}

static bool picks(Scale scale) { return scale.method == METHOD_NEAREST; }
static bool halves(Scale scale) { return !picks(scale) && scale.from == 2LL * scale.to; }

static bool resize(Task *task) {
  Shape from = task->inputs[0].shape, to = task->shape;
  Scale across = scale_across(task), down = scale_down(task);
  i64 work = MAX((i64)row_samples(from) * from.height / to.height, row_samples(to));
  return run_in_bands(task, to.height, work, MOST_LANES,
                      from.type != to.type             ? resize_band
                      : picks(across) && picks(down)   ? nearest_band
                      : halves(across) && halves(down) ? halving_band
                                                       : resize_band,
                      NULL);
}

OPERATION(resize, .fused_inputs = 1, .prologue_limit = 16, .epilogue_limit = 32,
          .run_on_cpu = resize);
