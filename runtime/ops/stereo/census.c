// The input comes with its border, so it is larger than the result by the window.
#include "ops/stereo/census.h"

#include "cpu/rows.h"
#include <string.h>

enum { MAX_WINDOW = 31, CHUNK = 1024 };

typedef void (*Compare)(u8 *bytes, const void *lesser, const void *greater, int count, u8 weight);

#define DEFINE_COMPARE(T, ...)                                                                     \
  VECTORISED static void compare_##T(u8 *restrict bytes, const void *lesser, const void *greater,  \
                                     int count, u8 weight) {                                       \
    for (int x = 0; x < count; x++)                                                                \
      bytes[x] |= ((const T *)lesser)[x] < ((const T *)greater)[x] ? weight : 0;                   \
  }
ALL_TYPES(DEFINE_COMPARE, )

#define COMPARE_ENTRY(T, ...) [TYPE_##T] = compare_##T,
static const Compare compares[] = {ALL_TYPES(COMPARE_ENTRY, )};

VECTORISED static void join_bytes(u32 *restrict out, u8 bytes[4][CHUNK], int count, i64 stride) {
  for (int x = 0; x < count; x++)
    out[x * stride] = bytes[0][x] | bytes[1][x] << 8 | bytes[2][x] << 16 | (u32)bytes[3][x] << 24;
}

// Works on a byte of the result at a time, which puts the most pixels into a vector.
static void census_chunk(u32 *out, Census census, Type type, const u8 *const *rows, int count) {
  int bits = census_bits(census), words = CEIL_DIV(bits, 32);
  i64 size = type_size(type);
  for (int word = 0; word < words; word++) {
    u8 bytes[4][CHUNK] = {0};
    for (int i = 0; i < MIN(32, bits - 32 * word); i++) {
      Comparison cells = census_comparison(census, 32 * word + i);
      compares[type](bytes[i / 8],
                     rows[cells.lesser / census.width] + cells.lesser % census.width * size,
                     rows[cells.greater / census.width] + cells.greater % census.width * size,
                     count, 1 << i % 8);
    }
    join_bytes(out + word, bytes, count, words);
  }
}

static void census_band(Band *band) {
  Census census = census_of(band->task);
  Plane out = band->task->out;
  Type type = band->task->inputs[0].shape.type;
  Reader readers[MAX_WINDOW];
  for (int i = 0; i < census.height; i++)
    readers[i] = reader_new(band, 0, CHUNK + census.width);
  for (int x = 0; x < out.shape.width; x += CHUNK) {
    int count = MIN(CHUNK, out.shape.width - x);
    const u8 *rows[MAX_WINDOW] = {0};
    for (int y = band->first; y < band->end + census.height - 1; y++) {
      memmove((void *)rows, (void *)(rows + 1), (census.height - 1) * sizeof *rows);
      rows[census.height - 1] =
          read_row(&readers[y % census.height], x, y, count + census.width - 1);
      if (y - band->first >= census.height - 1)
        census_chunk(ROW(u32, out, y - census.height + 1) + (i64)x * out.shape.channels, census,
                     type, rows, count);
    }
  }
}

static bool census(Task *task) {
  Census census = census_of(task);
  return run_in_bands(task, task->shape.height, (i64)task->shape.width * census_bits(census),
                      census.height - 1, census_band, NULL);
}

OPERATION(census, .fused_inputs = 1, .prologue_limit = 24, .run_on_cpu = census);
