// Parameter: `turn`. Bits arrive as bytes.
#include "pixel/geometry/transpose.h"

#include "cpu/rows.h"
#include "ops/geometry/weave.h"
#include <string.h>

enum { SIDE = STRANDS * STRANDS, STRIP_BYTES = 256 };

// Both tiles hold SIDE rows of the source, of `width` pixels; `to` gets them transposed.
SHARED void move_pixels(u8 *to, const u8 *from, i64 width, i64 size) {
  for (i64 x = 0; x < width; x++)
    for (i64 y = 0; y < SIDE; y++)
      memcpy(to + (x * SIDE + y) * size, from + (y * width + x) * size, size);
}

// Returns whichever of the two holds the result.
static u8 *transpose_tile(u8 *tile, u8 *spare, i64 width, int size) {
  switch (size) {
  case 1:
  case 2:
  case 4:
  case 8:
    weave(size, spare, tile, STRANDS * width, STRANDS * width);
    weave(size, tile, spare, STRANDS * width, STRANDS * width);
    return tile;
#define FIXED(bytes)                                                                               \
  case bytes:                                                                                      \
    move_pixels(spare, tile, width, bytes);                                                        \
    return spare;
    FIXED(3) FIXED(6) FIXED(12) FIXED(16) default : move_pixels(spare, tile, width, size);
    return spare;
  }
}

// A band is some of the source's columns.
static void transpose_band(Band *band) {
  Shape shape = band->task->inputs[0].shape;
  Turn turn = int_parameter(band->task, "turn");
  int size = shape.channels * type_size(shape.type), strip = MAX(STRIP_BYTES / size, STRANDS);
  Reader reader = reader_new(band, 0, strip);
  Writer writer = writer_new(band, SIDE);
  i64 row = (i64)strip * size;
  u8 *tile = band_scratch(band, SIDE * row), *spare = band_scratch(band, SIDE * row);
  for (int left = band->first; left < band->end; left += strip)
    for (int top = 0; top < shape.height; top += SIDE) {
      int width = MIN(strip, band->end - left), height = MIN(SIDE, shape.height - top);
      for (int y = 0; y < height; y++)
        memcpy(tile + y * row, read_row(&reader, left, source_row_of(turn, top + y, shape), width),
               (size_t)width * size);
      const u8 *turned = transpose_tile(tile, spare, strip, size);
      for (int x = 0; x < width; x++) {
        int y = result_row_of(turn, left + x, shape);
        memcpy(begin_row(&writer, top, y), turned + (i64)x * SIDE * size, (size_t)height * size);
        end_row(&writer, top, y, height);
      }
    }
}

static bool transpose(Task *task) {
  return run_in_bands(task, task->shape.height, row_samples(task->shape), STRANDS, transpose_band,
                      NULL);
}

OPERATION(transpose, .fused_inputs = 1, .prologue_limit = 12, .epilogue_limit = 24,
          .run_on_cpu = transpose);
