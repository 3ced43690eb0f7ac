// Replaces each sample of input 0, an integer but not `bit`, by that pixel of input 1, a table of
// one row. Indices are clamped to the table. One channel on either side repeats.
#include "base/avx2.h"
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

#ifdef AVX2
// A byte shuffle looks up 16 entries, and gives 0 for a negative index. So each half of a table of
// bytes is kept as the changes from one such part to the next, which add up to the wanted one.
enum { PART = 16, HALF = 128, BYTE_VALUES = 256 };

AVX2 static bool look_up_bytes(u8 *restrict out, const u8 *in, const u8 *changes, i64 count) {
  if (count < (i64)sizeof(__m256i))
    return false;
  IN_BLOCKS(at, count, (i64)sizeof(__m256i), {
    __m256i index = load_vector(in + at), within = index & _mm256_set1_epi8(HALF - 1);
    __m256i halves[2] = {0};
    UNROLLED for (int part = 0; part < HALF; part += PART) {
      halves[0] ^= _mm256_shuffle_epi8(in_both_lanes(changes + part), within);
      halves[1] ^= _mm256_shuffle_epi8(in_both_lanes(changes + HALF + part), within);
      within = _mm256_sub_epi8(within, _mm256_set1_epi8(PART));
    }
    store_vector(out + at, _mm256_blendv_epi8(halves[0], halves[1], index));
  })
  return true;
}

// NULL unless both the samples and the entries are single bytes.
static const u8 *list_changes(Band *band, Type index, Plane table) {
  if (index != TYPE_u8 || table.shape.channels * type_size(table.shape.type) > 1)
    return NULL;
  u8 *changes = band_scratch(band, BYTE_VALUES);
  for (int i = 0, last = table.shape.width - 1; i < BYTE_VALUES; i++)
    changes[i] = table.data[MIN(i, last)] ^ (i % HALF < PART ? 0 : table.data[MIN(i - PART, last)]);
  return changes;
}
#endif

static void lookup_band(Band *band) {
  Shape shape = band->task->inputs[0].shape;
  Plane table = band->task->inputs[1].plane;
  Reader reader = reader_new(band, 0, shape.width);
  Writer writer = writer_new(band, shape.width);
  int entry_size = __builtin_ctz(type_size(table.shape.type));
  int pixels = table.shape.channels == 1 ? row_samples(shape) : shape.width;
  const u8 *changes = IF_AVX2(list_changes(band, shape.type, table));
  for (int y = band->first; y < band->end; y++) {
    void *out = begin_row(&writer, 0, y);
    const void *in = read_row(&reader, 0, y, shape.width);
    if (!changes || !IF_AVX2(look_up_bytes(out, in, changes, pixels)))
      loops[shape.type][entry_size](out, in, table, pixels, shape.channels > 1);
    end_row(&writer, 0, y, shape.width);
  }
}

static bool lookup(Task *task) {
  return run_in_bands(task, task->shape.height, row_samples(task->shape), 0, lookup_band, NULL);
}

OPERATION(lookup, .fused_inputs = 1, .prologue_limit = 64, .epilogue_limit = 64,
          .whole_pixels = true, .run_on_cpu = lookup);
