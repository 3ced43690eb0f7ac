// Every window on the CPU, in tiles that stay in the cache. A tile is one flat array of keys, so a
// move is one long loop; what it computes past the end of a row is never used.
#include "cpu/rows.h"
#include "ops/morphology/keys.h"
#include "ops/morphology/window.h"
#include <string.h>

enum { TILE_BYTES = 128 << 10, MIN_TILE_ROWS = 12, MIN_ROW_BYTES = 1024, VECTOR_BITS = 512 };

typedef struct Tiler {
  const Window *window;
  Shape in, out;
  int width, rows; // The most results of one tile.
  i64 pitch;       // In samples.
  u8 *table, *spare;
  Reader source, earlier;
  Writer writer;
} Tiler;

// Results at x + i and y + j * step_y.
typedef struct Tile {
  int x, y, width, rows;
} Tile;

static u8 *row_of(const Tiler *tiler, u8 *keys, int row) {
  return keys + row * tiler->pitch * type_bits(tiler->in.type) / 8;
}

// Makes the keys of a stage whose table starts at (x, y) of its input.
static void begin_stage(const Tiler *tiler, Tile tile, int stage, i64 x, i64 y) {
  const Window *window = tiler->window;
  Shape in = tiler->in;
  i64 span = tile.width + (i64)window->reach_x * window->step_x;
  i64 first = CLAMP(-x, 0, span), end = CLAMP(in.width - x, first, span);
  bool dilate = window->stages[stage].dilate;
  for (int row = 0; row < tile.rows + window->reach_y; row++, y += window->step_y) {
    u8 *keys = row_of(tiler, tiler->table, row);
    int count = y < 0 || y >= in.height ? 0 : (int)(end - first);
    if (count && stage == 0)
      samples_to_keys(in.type, dilate, keys, first * in.channels,
                      read_row(&tiler->source, (int)(x + first), (int)y, count),
                      (i64)count * in.channels);
    else if (count && dilate != window->stages[stage - 1].dilate)
      samples_to_keys(in.type, true, keys, 0, keys, tiler->pitch);
    clear_outside(in.type, keys, first * in.channels, (first + count) * in.channels, tiler->pitch);
  }
}

static i64 tap_offset(const Tiler *tiler, const Move *tap) {
  return (i64)tap->offsets[0] * tiler->in.channels + tap->offsets[1] * tiler->pitch;
}

// Runs the moves over the first `rows` rows of the table, and leaves the result there.
static void run_stage(Tiler *tiler, const Move *move, const Move *end, const Stage *stage,
                      int rows) {
  Type type = tiler->in.type;
  i64 across = (i64)tiler->window->step_x * tiler->in.channels, offsets[3];
  i64 length = rows * tiler->pitch,
      results = length - stage->reach_y * tiler->pitch - stage->reach_x * across;
  // The first tap stands for the result so far, where it starts on a byte.
  const u8 *so_far = tiler->spare;
  if (stage->taps && type != TYPE_bit && move[0].kind == TAP && move[1].kind == TAP) {
    so_far = tiler->table + tap_offset(tiler, move++) * type_size(type);
  } else if (stage->taps) {
    memset(tiler->spare, 0xFF, length * type_bits(type) / 8);
  }
  while (move < end) {
    int count = 0;
    if (move->kind == TAP) {
      for (; count < 3 && move < end && move->kind == TAP; move++)
        offsets[count++] = tap_offset(tiler, move);
      least_keys(type, tiler->spare, so_far, tiler->table, offsets, count, results);
      so_far = tiler->spare;
    } else {
      do
        offsets[count] = move->offsets[count] * (move->kind == GROW_X ? across : tiler->pitch);
      while (++count < move->count);
      length -= offsets[count - 1];
      least_keys(type, tiler->table, tiler->table, tiler->table, offsets, count, length);
      move++;
    }
  }
  if (stage->taps) {
    u8 *result = tiler->spare;
    tiler->spare = tiler->table;
    tiler->table = result;
  }
}

static void write_tile(const Tiler *tiler, Tile tile) {
  Type type = tiler->out.type;
  bool dilate = tiler->window->stages[tiler->window->stage_count - 1].dilate;
  i64 samples = (i64)tile.width * tiler->out.channels;
  for (int row = 0, y = tile.y; row < tile.rows; row++, y += tiler->window->step_y) {
    u8 *keys = row_of(tiler, tiler->table, row);
    if (tiler->earlier.program) {
      samples_to_keys(type, dilate, tiler->spare, 0,
                      read_row(&tiler->earlier, tile.x, y, tile.width), samples);
      least_keys(type, keys, keys, tiler->spare, &(i64){0}, 1, samples);
    }
    keys_to_samples(type, dilate, begin_row(&tiler->writer, tile.x, y), keys, samples);
    end_row(&tiler->writer, tile.x, y, tile.width);
  }
}

static void erode_tile(Tiler *tiler, Tile tile) {
  const Window *window = tiler->window;
  i64 x = (i64)tile.x + window->left, y = (i64)tile.y + window->top;
  int rows = tile.rows + window->reach_y;
  for (int i = 0; i < window->stage_count; i++) {
    const Stage *stage = &window->stages[i];
    begin_stage(tiler, tile, i, x, y);
    run_stage(tiler, window->moves + (i ? stage[-1].end : 0), window->moves + stage->end, stage,
              rows);
    x -= stage->left;
    y -= stage->top;
    rows -= stage->reach_y;
  }
  write_tile(tiler, tile);
}

static Tiler tiler_new(Band *band) {
  const Task *task = band->task;
  Tiler tiler = {.window = band->context, .in = task->inputs[0].shape, .out = task->shape};
  int reach_y = tiler.window->reach_y, bits = type_bits(tiler.in.type),
      pixel_bits = bits * tiler.in.channels;
  i64 reach_x = (i64)tiler.window->reach_x * tiler.window->step_x;
  tiler.rows = MIN(MAX(MIN_TILE_ROWS, 3 * reach_y), band->end - band->first);
  i64 fitting = 8L * MAX(TILE_BYTES / (tiler.rows + reach_y), MIN_ROW_BYTES) / pixel_bits;
  i64 tiles = CEIL_DIV(tiler.out.width, MAX(MAX(fitting, 3 * reach_x), 1));
  tiler.width = (int)MIN(ROUND_UP(CEIL_DIV(tiler.out.width, tiles), 8), tiler.out.width);
  tiler.pitch = ROUND_UP((tiler.width + reach_x) * pixel_bits, VECTOR_BITS) / bits;

  i64 bytes = ((tiler.rows + reach_y) * tiler.pitch * bits + VECTOR_BITS) / 8;
  tiler.table = band_scratch(band, bytes);
  tiler.spare = band_scratch(band, bytes);
  tiler.source = reader_new(band, 0, (int)MIN(tiler.width + reach_x, tiler.in.width));
  if (task->input_count > 1)
    tiler.earlier = reader_new(band, 1, tiler.width);
  tiler.writer = writer_new(band, tiler.width);
  return tiler;
}

// With a vertical step, the rows are dealt into that many interleaved images, one after the other.
static void erode_band(Band *band) {
  Tiler tiler = tiler_new(band);
  int step = tiler.window->step_y, height = tiler.out.height, per_image = CEIL_DIV(height, step);
  for (int row = band->first, rows; row < band->end; row += rows) {
    int y = row / per_image + row % per_image * step;
    rows = MIN(MIN(tiler.rows, band->end - row), per_image - row % per_image);
    for (int x = 0; x < tiler.out.width && y < height; x += tiler.width)
      erode_tile(&tiler, (Tile){x, y, MIN(tiler.width, tiler.out.width - x),
                                MIN(rows, CEIL_DIV(height - y, step))});
  }
}

static bool erode(Task *task) {
  Window window;
  window_of(task, &window);
  i64 work = row_bytes(task->shape) * (window.stages[window.stage_count - 1].end + 2) / 4;
  return run_in_bands(task, ROUND_UP(task->shape.height, window.step_y), work, window.reach_y,
                      erode_band, &window);
}

// A kernel holds its prologue some thirty times over, which compile time has to allow.
OPERATION(erode_rect, .fused_inputs = 1, .prologue_limit = 6, .epilogue_limit = 16,
          .no_borders = true, .run_on_cpu = erode);
OPERATION(erode_line, .fused_inputs = 1, .prologue_limit = 1, .epilogue_limit = 4,
          .no_borders = true, .run_on_cpu = erode);
OPERATION(erode_chords, .fused_inputs = 2, .folds = true, .prologue_limit = 12,
          .epilogue_limit = 16, .no_borders = true, .run_on_cpu = erode);
OPERATION(erode_small, .fused_inputs = 1, .prologue_limit = 12, .epilogue_limit = 16,
          .no_borders = true, .run_on_cpu = erode);
// Storing a mask costs next to nothing, so longer expressions are better off in a kernel of their
// own.
OPERATION(erode_bits, .fused_inputs = 2, .folds = true, .prologue_limit = 2, .epilogue_limit = 2,
          .run_on_cpu = erode);
