#include "ops/filters/convolve.h"

#include "base/error.h"
#include "ops/weigh.h"
#include "pixel/type.h"
#include <stdlib.h>

enum { CACHE_BYTES = 24 << 10, FEWEST_SAMPLES = 256 };

typedef struct Convolution {
  Taps taps;
  Type real;
  bool by_columns;
  const u8 *weights;
} Convolution;

Taps taps_of(const Task *task) {
  int width = int_parameter(task, "width");
  return (Taps){width, parameter_list(task, "weights").count / width,
                parameter_list(task, "down").count};
}

i64 copy_weights(const Task *task, void *reals) {
  Type real = real_type(task->inputs[0].shape.type);
  Parameter lists[] = {parameter_list(task, "weights"), parameter_list(task, "down")};
  i64 count = 0;
  for (int list = 0; list < COUNT_OF(lists); list++)
    for (int i = 0; i < lists[list].count; i++)
      sample_set(real, reals, count++, lists[list].values[i]);
  return count * type_size(real);
}

// Each row is listed twice, so that the last `count` are consecutive wherever they start.
static void **ring_new(Band *band, int count, Type real, i64 samples) {
  void **rows = band_scratch(band, 2L * count * (i64)sizeof *rows);
  for (int i = 0; i < count; i++)
    rows[i] = rows[count + i] = real_row(band, real, samples);
  return rows;
}

static void point_at_cells(const void **cells, const Convolution *c, void **rows, i64 pixel_bytes) {
  i64 across = c->by_columns ? c->taps.height : 1, down = c->by_columns ? 1 : c->taps.width;
  for (int y = 0; y < c->taps.height; y++)
    for (int x = 0; x < c->taps.width; x++)
      cells[x * across + y * down] = (u8 *)rows[y] + x * pixel_bytes;
}

static void convolve_band(Band *band) {
  const Convolution *c = band->context;
  Taps taps = c->taps;
  Shape shape = band->task->shape;
  int size = type_size(c->real), cell_count = taps.width * taps.height, ring = MAX(taps.down, 1);
  int fitting = MAX(CACHE_BYTES / size / (taps.height + ring + 1), FEWEST_SAMPLES);
  int unit = shape.channels % 4 ? 64 : 16; // Pixels that make whole blocks for `weigh`.
  int strip = MIN(ROUND_UP(MAX(fitting / shape.channels, taps.width), unit), shape.width);
  Reader reader = reader_new(band, 0, strip + taps.width);
  Writer writer = writer_new(band, strip);
  void **rows = ring_new(band, taps.height, c->real, (i64)(strip + taps.width) * shape.channels);
  void **sums = ring_new(band, ring, c->real, (i64)strip * shape.channels);
  void *result = real_row(band, c->real, (i64)strip * shape.channels);
  const void **cells = band_scratch(band, cell_count * (i64)sizeof *cells);

  for (int x = 0; x < shape.width; x += strip) {
    int count = MIN(strip, shape.width - x), samples = count * shape.channels;
    for (int row = 0; row < band->end - band->first + extra_rows(taps); row++) {
      read_reals(&reader, rows[row % taps.height], x, band->first + row, count + taps.width - 1);
      int summed = row - (taps.height - 1), done = row - extra_rows(taps);
      if (summed < 0)
        continue;
      int y = band->first + done;
      void *out = shape.type == c->real && done >= 0 ? begin_row(&writer, x, y) : result;
      point_at_cells(cells, c, rows + summed % taps.height, (i64)shape.channels * size);
      weigh(c->real, taps.down ? sums[summed % ring] : out, cells, c->weights, cell_count, samples);
      if (done < 0)
        continue;
      if (taps.down)
        weigh(c->real, out, (const void **)sums + done % ring, c->weights + (i64)cell_count * size,
              taps.down, samples);
      if (out == result)
        write_reals(&writer, c->real, result, x, y, count);
      else
        end_row(&writer, x, y, count);
    }
  }
}

static bool convolve(Task *task, bool by_columns) {
  Taps taps = taps_of(task);
  int count = taps.width * taps.height + taps.down;
  u8 *weights = allocate(count * sizeof(f64));
  if (!weights)
    return false;
  copy_weights(task, weights);
  Convolution convolution = {taps, real_type(task->inputs[0].shape.type), by_columns, weights};
  bool done =
      run_in_bands(task, task->shape.height, (i64)row_samples(task->shape) * CEIL_DIV(count, 8),
                   extra_rows(taps), convolve_band, &convolution);
  free(weights);
  return done;
}

static bool convolve_tile(Task *task) { return convolve(task, false); }
static bool convolve_columns(Task *task) { return convolve(task, true); }

OPERATION(convolve_tile, .fused_inputs = 1, .prologue_limit = 32, .epilogue_limit = 32,
          .run_on_cpu = convolve_tile);
// Its kernel reads each sample many times, so only a border is worth fusing.
OPERATION(convolve_columns, .fused_inputs = 1, .prologue_limit = 2, .epilogue_limit = 16,
          .run_on_cpu = convolve_columns);
