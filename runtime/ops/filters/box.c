#include "ops/filters/box.h"

#include "cpu/loops.h"
#include "cpu/rows.h"
#include <string.h>

enum { SLACK = 32 }; // Pixels of up to four channels are summed as four.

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
  box.reciprocal = 1 / (f32)box.area;
  return box;
}

Division division_for(Box box, Type samples) {
  bool fits_f32 = ldexp(box.area, type_bits(samples)) < 0x1p22;
  return box.area % 2 == 0 ? WITH_TIES : fits_f32 ? BY_RECIPROCAL : WITHOUT_TIES;
}

typedef struct Loops {
  // Adds one row to the columns' sums and, unless it is NULL, takes another away.
  void (*slide_down)(void *columns, const void *entering, const void *leaving, i64 samples);
  void (*sum_across)(void *sums, const void *columns, int width, int channels, i64 samples);
  void (*divide)(void *means, const void *sums, Box box, Division division, i64 samples);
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
                                          Division division, i64 samples) {                        \
    UNROLLED for (Division known = BY_RECIPROCAL; known <= WITH_TIES;                              \
                  known++) for (i64 i = 0; i < (known == division ? samples : 0);                  \
                                i++)((R *)means)[i] =                                              \
        MEAN(R, S, box, ((const S *)sums)[i], known);                                              \
  }

// A running sum is serial, so a few columns are added up afresh, in vectors.
#define DEFINE_SUMS(S)                                                                             \
  INTEGER_TYPES(DEFINE_TYPED_LOOPS, S)                                                             \
  NUMBER_TYPES(DEFINE_DIVIDE, S)                                                                   \
  SHARED void run_across_##S(S *restrict sums, const S *columns, i64 reach, i64 channels,          \
                             int group, i64 samples) {                                             \
    typedef S Four __attribute__((vector_size(4 * sizeof(S)), aligned(sizeof(S)), may_alias));     \
    Four four = *(Four *)sums;                                                                     \
    S one = *sums;                                                                                 \
    _Pragma("GCC unroll 4") for (i64 i = channels; i < samples; i += channels) if (group == 1)     \
        sums[i] = one += columns[i + reach] - columns[i - channels];                               \
    else *(Four *)(sums + i) = four +=                                                             \
        *(Four *)(columns + i + reach) - *(Four *)(columns + i - channels);                        \
  }                                                                                                \
  SHARED void add_columns_##S(S *restrict sums, const S *columns, i64 channels, i64 samples,       \
                              int width) {                                                         \
    for (i64 i = 0; i < samples; i++) {                                                            \
      S sum = 0;                                                                                   \
      for (int x = 0; x < width; x++)                                                              \
        sum += columns[i + x * channels];                                                          \
      sums[i] = sum;                                                                               \
    }                                                                                              \
  }                                                                                                \
  VECTORISED static void sum_across_##S(void *sums, const void *columns, int width, int channels,  \
                                        i64 samples) {                                             \
    if (width == 5)                                                                                \
      return add_columns_##S(sums, columns, channels, samples, 5);                                 \
    if (width <= 4)                                                                                \
      return WITH_FEW(add_columns_##S, width, sums, columns, channels, samples);                   \
    add_columns_##S(sums, columns, channels, channels, width);                                     \
    i64 reach = (i64)(width - 1) * channels;                                                       \
    if (channels > 1 && channels <= 4)                                                             \
      return run_across_##S(sums, columns, reach, channels, 4, samples);                           \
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

SHARED void copy_columns(u32 *columns, int first, int end, int width, Border border, i64 words) {
  for (i64 x = first; x < end; x++)
    memcpy(columns + x * words, columns + border_map(border, x, width) * words, 4 * words);
}

// Fills the columns first..end-1, where `columns` points at column 0.
static void extend(u8 *columns, int first, int end, Shape shape, Box box, i64 size) {
  i64 pixel = size * shape.channels;
  if (box.border != BORDER_CONSTANT)
    WITH_FEW(copy_columns, pixel / 4, (u32 *)columns, first, end, shape.width, box.border);
  else if (first < end)
    fill_samples((int)size, columns + first * pixel, box.fill, (i64)(end - first) * shape.channels);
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
  u8 *padded = band_scratch(band, ((i64)end - box.left) * pixel + SLACK),
     *columns = padded - box.left * pixel;
  void *sums = band_scratch(band, out.width * pixel + SLACK);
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
    loops.divide(begin_row(&writer, 0, y), sums, box, division_for(box, in.type), row_samples(out));
    end_row(&writer, 0, y, out.width);
  }
}

static bool box(Task *task) {
  return run_in_bands(task, task->shape.height, row_samples(task->shape),
                      int_parameter(task, "height"), box_band, NULL);
}

OPERATION(box, .fused_inputs = 1, .prologue_limit = 12, .epilogue_limit = 32, .run_on_cpu = box);
