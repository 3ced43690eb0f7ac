// Replaces each sample of input 0, an integer but not `bit`, by that pixel of input 1, a table of
// one row. Indices are clamped to the table. One channel on either side repeats.
#include "cpu/rows.h"

#define DEFINE_LOOP(Index, Entry)                                                                  \
  SHARED void look_up_by_##Index##_##Entry(Entry *restrict out, const Index *in, Plane table,      \
                                           int pixels, int step, int channels) {                   \
    const Entry *entries = (const Entry *)table.data;                                              \
    i64 last = table.shape.width - 1;                                                              \
    for (i64 x = 0; x < pixels; x++)                                                               \
      for (int c = 0; c < channels; c++) {                                                         \
        i64 index = step ? in[x * channels + c] : in[x];                                           \
        out[x * channels + c] = entries[CLAMP(index, 0, last) * channels + c];                     \
      }                                                                                            \
  }                                                                                                \
  static void look_up_##Index##_##Entry(void *out, const void *in, Plane table, int pixels,        \
                                        int step) {                                                \
    int channels = table.shape.channels;                                                           \
    if (channels == 1)                                                                             \
      look_up_by_##Index##_##Entry(out, in, table, pixels, 0, 1);                                  \
    else if (channels == 3 && !step)                                                               \
      look_up_by_##Index##_##Entry(out, in, table, pixels, 0, 3);                                  \
    else                                                                                           \
      look_up_by_##Index##_##Entry(out, in, table, pixels, step, channels);                        \
  }
INTEGER_TYPES(DEFINE_LOOP, u8)
INTEGER_TYPES(DEFINE_LOOP, u16)
INTEGER_TYPES(DEFINE_LOOP, u32)
INTEGER_TYPES(DEFINE_LOOP, u64)

#define LIST_LOOPS(Index, ...)                                                                     \
  [TYPE_##Index] = {look_up_##Index##_u8, look_up_##Index##_u16, look_up_##Index##_u32,            \
                    look_up_##Index##_u64},
static void (*const loops[][4])(void *, const void *, Plane, int,
                                int) = {INTEGER_TYPES(LIST_LOOPS, )};

static void lookup_band(Band *band) {
  Shape shape = band->task->inputs[0].shape;
  Plane table = band->task->inputs[1].plane;
  Reader reader = reader_new(band, 0, shape.width);
  Writer writer = writer_new(band, shape.width);
  int entry_size = __builtin_ctz(type_size(table.shape.type));
  int pixels = table.shape.channels == 1 ? row_samples(shape) : shape.width;
  for (int y = band->first; y < band->end; y++) {
    loops[shape.type][entry_size](begin_row(&writer, 0, y), read_row(&reader, 0, y, shape.width),
                                  table, pixels, shape.channels > 1);
    end_row(&writer, 0, y, shape.width);
  }
}

static bool lookup(Task *task) {
  return run_in_bands(task, task->shape.height, row_samples(task->shape), 0, lookup_band, NULL);
}

OPERATION(lookup, .fused_inputs = 1, .prologue_limit = 64, .epilogue_limit = 64,
          .whole_pixels = true, .run_on_cpu = lookup);
