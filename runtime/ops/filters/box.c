#include "ops/filters/box.h"

#include "cpu/loops.h"
#include "cpu/rows.h"
#include <string.h>

enum { FEW_COLUMNS = 5 };

bool needs_long_sums(const Task *task) {
  double area = parameter(task, "width") * parameter(task, "height");
  return ldexp(area, type_bits(task->inputs[0].shape.type)) > 0x1p31;
}

Box box_of(const Task *task) {
  Type type = task->inputs[0].shape.type;
  Box box = {.left = int_parameter(task, "left"),
             .width = int_parameter(task, "width"),
             .height = int_parameter(task, "height"),
             .border = int_parameter(task, "border")};
  box.fill = (i64)parameter(task, "fill") * box.height;
  box.area = (i64)box.width * box.height;
  if (needs_long_sums(task))
    return box;
  // Granlund and Montgomery's division, exact below 2^31.
  while (2LL << box.shift < box.area)
    box.shift++;
  box.multiplier = CEIL_DIV(1LL << (32 + box.shift), box.area);
  box.lowest = type_is_signed(type) ? -(1 << (type_bits(type) - 1)) : 0;
  box.bias = box.area / 2 - box.lowest * box.area;
  return box;
}

typedef struct Loops {
  // Adds one row to the columns' sums and, unless it is NULL, takes another away.
  void (*slide_down)(void *columns, const void *entering, const void *leaving, i64 samples);
  void (*sum_across)(void *sums, const void *columns, int width, int channels, i64 samples);
  void (*divide)(void *means, const void *sums, Box box, i64 samples);
} Loops;

#define DEFINE_TYPED_LOOPS(T, S)                                                                   \
  VECTORISED static void slide_down_##T##_##S(void *restrict columns, const void *entering,        \
                                              const void *leaving, i64 samples) {                  \
    for (i64 i = 0; i < samples; i++)                                                              \
      ((S *)columns)[i] +=                                                                         \
          (S)((const T *)entering)[i] - (leaving ? (S)((const T *)leaving)[i] : 0);                \
  }
#define DEFINE_DIVIDE(R, S)                                                                        \
  VECTORISED static void divide_##R##_##S(void *restrict means, const void *sums, Box box,         \
                                          i64 samples) {                                           \
    bool can_tie = box.area % 2 == 0;                                                              \
    for (i64 i = 0; i < samples; i++)                                                              \
      ((R *)means)[i] = MEAN(R, S, box, ((const S *)sums)[i], can_tie);                            \
  }

// A running sum is serial, so a few columns are added up afresh, in vectors.
#define DEFINE_SUMS(S)                                                                             \
  INTEGER_TYPES(DEFINE_TYPED_LOOPS, S)                                                             \
  NUMBER_TYPES(DEFINE_DIVIDE, S)                                                                   \
  SHARED void run_across_##S(S *restrict sums, const S *columns, i64 reach, int channels,          \
                             int group, i64 samples) {                                             \
    S running[4];                                                                                  \
    memcpy(running, sums, group * sizeof(S));                                                      \
    for (i64 i = channels; i < samples; i += channels)                                             \
      for (int c = 0; c < group; c++)                                                              \
        sums[i + c] = running[c] += columns[i + c + reach] - columns[i + c - channels];            \
  }                                                                                                \
  SHARED void add_columns_##S(S *restrict sums, const S *columns, int width, i64 channels,         \
                              i64 samples) {                                                       \
    for (i64 i = 0; i < samples; i++) {                                                            \
      S sum = 0;                                                                                   \
      for (int x = 0; x < width; x++)                                                              \
        sum += columns[i + x * channels];                                                          \
      sums[i] = sum;                                                                               \
    }                                                                                              \
  }                                                                                                \
  VECTORISED static void sum_across_##S(void *sums, const void *columns, int width, int channels,  \
                                        i64 samples) {                                             \
    UNROLLED for (int few = 1; few <= FEW_COLUMNS;                                                 \
                  few++) if (width == few) return add_columns_##S(sums, columns, few, channels,    \
                                                                  samples);                        \
    add_columns_##S(sums, columns, width, channels, channels);                                     \
    i64 reach = (i64)(width - 1) * channels;                                                       \
    UNROLLED for (int few = 1; few <= 4; few++) if (channels == few) return run_across_##S(        \
        sums, columns, reach, few, few, samples);                                                  \
    for (int c = 0; c < channels; c++)                                                             \
      run_across_##S((S *)sums + c, (const S *)columns + c, reach, channels, 1, samples);          \
  }
DEFINE_SUMS(u32)
DEFINE_SUMS(u64)

static Loops loops_for(const Task *task) {
#define LIST(T, name, S) [TYPE_##T] = name##_##T##_##S,
#define LOOPS(S)                                                                                   \
  (Loops){(__typeof__(&slide_down_u8_u32)[]){slide_down_u8_##S,                                    \
                                             INTEGER_TYPES(LIST, slide_down, S)}[input],           \
          sum_across_##S,                                                                          \
          (__typeof__(&divide_u8_u32)[]){divide_u8_##S,                                            \
                                         NUMBER_TYPES(LIST, divide, S)}[task->shape.type]}
  Type input = task->inputs[0].shape.type;
  return needs_long_sums(task) ? LOOPS(u64) : LOOPS(u32);
}

// Fills the columns first..end-1, where `columns` points at column 0.
static void extend(u8 *columns, int first, int end, Shape shape, Box box, i64 size) {
  i64 pixel = size * shape.channels;
  for (int x = first; x < end; x++) {
    int from = border_map(box.border, x, shape.width);
    if (from >= 0)
      memcpy(columns + x * pixel, columns + from * pixel, pixel);
    else
      fill_samples((int)size, columns + x * pixel, box.fill, shape.channels);
  }
}

static void box_band(Band *band) {
  const Task *task = band->task;
  Shape in = task->inputs[0].shape, out = task->shape;
  Box box = box_of(task);
  Loops loops = loops_for(task);
  i64 size = needs_long_sums(task) ? 8 : 4, pixel = size * in.channels;
  int end = box.left + out.width + box.width - 1;
  Reader entering = reader_new(band, 0, in.width), leaving = reader_new(band, 0, in.width);
  Writer writer = writer_new(band, out.width);
  u8 *padded = band_scratch(band, ((i64)end - box.left) * pixel),
     *columns = padded - box.left * pixel;
  void *sums = band_scratch(band, out.width * pixel);
  memset(columns, 0, in.width * pixel);
  for (int y = band->first + 1 - box.height; y < band->end; y++) {
    loops.slide_down(columns, read_row(&entering, 0, y + box.height - 1, in.width),
                     y > band->first ? read_row(&leaving, 0, y - 1, in.width) : NULL,
                     row_samples(in));
    if (y < band->first)
      continue;
    extend(columns, box.left, 0, in, box, size);
    extend(columns, in.width, end, in, box, size);
    loops.sum_across(sums, padded, box.width, out.channels, row_samples(out));
    loops.divide(begin_row(&writer, 0, y), sums, box, row_samples(out));
    end_row(&writer, 0, y, out.width);
  }
}

static bool box(Task *task) {
  return run_in_bands(task, task->shape.height, row_samples(task->shape),
                      int_parameter(task, "height"), box_band, NULL);
}

OPERATION(box, .fused_inputs = 1, .prologue_limit = 12, .epilogue_limit = 32, .run_on_cpu = box);
