// Parameter: `turn`. Bits of several channels arrive as bytes.
#include "pixel/geometry/transpose.h"

#include "cpu/rows.h"
#include "ops/geometry/turn.h"
#include <string.h>

enum { CACHE_LINE = 64, STRIP_BYTES = 256, TILE_ROW_BYTES = 512, FEWEST_PIXELS = 16 };
enum { MASK_LANES = 16, MASK_STRIP = 32 * MASK_LANES, MASK_ROWS = 512 };

// The source's part of a tile, in place if it can be, or else in `room`, whose pitch is given.
static Plane source_block(Band *band, const Reader *reader, Plane room, int left, int top) {
  Shape shape = band->task->inputs[0].shape;
  Turn turn = int_parameter(band->task, "turn");
  const Program *program = reader->program;
  u8 *first = (u8 *)rows_in_place(program, left, source_row_of(turn, top, shape), room.shape.width);
  if (first)
    return (Plane){room.shape, first, program->sources->pitch * (turn == CLOCKWISE ? -1 : 1)};
  for (int y = 0; y < room.shape.height; y++)
    memcpy(ROW(u8, room, y),
           read_row(reader, left, source_row_of(turn, top + y, shape), room.shape.width),
           row_bytes(room.shape));
  return room;
}

// A band is some of the source's columns.
static void transpose_band(Band *band) {
  Shape shape = band->task->inputs[0].shape;
  Turn turn = int_parameter(band->task, "turn");
  int size = shape.channels * type_size(shape.type);
  int strip = ROUND_UP(CEIL_DIV(STRIP_BYTES, size), FEWEST_PIXELS);
  int rows = ROUND_UP(CEIL_DIV(TILE_ROW_BYTES, size), FEWEST_PIXELS);
  Reader reader = reader_new(band, 0, strip);
  Writer writer = writer_new(band, rows);
  i64 pitch = (i64)rows * size + CACHE_LINE;
  Plane room = {shape, NULL, (i64)strip * size};
  room.data = band_scratch(band, rows * room.pitch);
  u8 *turned = band_scratch(band, strip * pitch);
  for (int left = band->first; left < band->end; left += strip)
    for (int top = 0; top < shape.height; top += rows) {
      int width = room.shape.width = MIN(strip, band->end - left);
      int height = room.shape.height = MIN(rows, shape.height - top);
      Plane block = source_block(band, &reader, room, left, top);
      if (!writer.interpreter) {
        turn_block(size, begin_row(&writer, top, result_row_of(turn, left, shape)),
                   band->task->out.pitch *
                       (result_row_of(turn, 1, shape) - result_row_of(turn, 0, shape)),
                   block.data, block.pitch, width, height);
        continue;
      }
      turn_block(size, turned, pitch, block.data, block.pitch, width, height);
      for (int x = 0; x < width; x++) {
        int y = result_row_of(turn, left + x, shape);
        memcpy(begin_row(&writer, top, y), turned + x * pitch, (size_t)height * size);
        end_row(&writer, top, y, height);
      }
    }
}

// A band is some strips of the source's columns.
VECTORISED static void transpose_mask_band(Band *band) {
  Shape shape = band->task->inputs[0].shape;
  Turn turn = int_parameter(band->task, "turn");
  Reader reader = reader_new(band, 0, MASK_STRIP);
  Writer writer = writer_new(band, MASK_ROWS);
  u32 squares[32][MASK_LANES] = {0};
  u32(*turned)[MASK_ROWS / 32] = band_scratch(band, MASK_STRIP * sizeof *turned);
  for (int left = band->first * MASK_STRIP; left < band->end * MASK_STRIP; left += MASK_STRIP)
    for (int top = 0; top < shape.height; top += MASK_ROWS) {
      int width = MIN(MASK_STRIP, shape.width - left), height = MIN(MASK_ROWS, shape.height - top);
      for (int first = 0; first < height; first += 32) {
        for (int y = first; y < MIN(first + 32, height); y++)
          memcpy(squares[y - first],
                 read_row(&reader, left, source_row_of(turn, top + y, shape), width),
                 CEIL_DIV(width, 8));
        transpose_bits((u32 *)squares, MASK_LANES);
        for (int lane = 0; lane < CEIL_DIV(width, 32); lane++)
          UNROLLED for (int x = 0; x < 32; x++) turned[32 * lane + x][first / 32] =
              squares[x][lane];
      }
      for (int x = 0; x < width; x++) {
        int y = result_row_of(turn, left + x, shape);
        memcpy(begin_row(&writer, top, y), turned[x], CEIL_DIV(height, 8));
        end_row(&writer, top, y, height);
      }
    }
}

static bool transpose(Task *task) {
  if (task->shape.type == TYPE_bit)
    return run_in_bands(task, CEIL_DIV(task->shape.height, MASK_STRIP),
                        (i64)task->shape.width * MASK_STRIP / 8, 0, transpose_mask_band, NULL);
  return run_in_bands(task, task->shape.height, row_samples(task->shape), CACHE_LINE,
                      transpose_band, NULL);
}

OPERATION(transpose, .fused_inputs = 1, .prologue_limit = 12, .epilogue_limit = 24,
          .run_on_cpu = transpose);
