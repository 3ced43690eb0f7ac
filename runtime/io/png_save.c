// Writes PNG without libpng, whose one stream cannot be shared among cores. A strip is an IDAT
// chunk.
#include "base/common.h"
#include "io/deflate.h"
#include "io/png_codec.h"
#include "io/samples.h"
#include <endian.h>
#include <isa-l/crc.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_PER_CHOICE = 8 };

typedef struct Writer {
  FILE *file;
  Plane image;
  bool bilevel, filtered;
  i64 row_bytes; // Without the filter's number.
} Writer;

static bool put_chunk(FILE *file, const char *name, const void *data, size_t bytes) {
  u32 length = htobe32(bytes);
  u32 crc = htobe32(crc32_gzip_refl(crc32_gzip_refl(0, (const u8 *)name, 4), data, bytes));
  return file_put(file, &length, 4) && file_put(file, name, 4) && file_put(file, data, bytes) &&
         file_put(file, &crc, 4);
}

#define CHOOSE(condition, a, b) ((condition) ? (a) : (b))

SHARED u8 guess(Filter filter, i16 left, i16 up, i16 corner) {
  i16 low = MIN(left, up), high = MAX(left, up), pivot = (i16)(3 * corner - left - up);
  return filter == FILTER_NONE      ? 0
         : filter == FILTER_SUB     ? left
         : filter == FILTER_UP      ? up
         : filter == FILTER_AVERAGE ? (left + up) >> 1
                                    : PAETH(CHOOSE, low, high, corner, pivot);
}

SHARED void apply(Filter filter, u8 *restrict out, const u8 *row, const u8 *above, i64 bytes,
                  int step) {
  for (i64 i = 0; i < step; i++)
    out[i] = row[i] - guess(filter, 0, above[i], 0);
  for (i64 i = step; i < bytes; i++)
    out[i] = row[i] - guess(filter, row[i - step], above[i], above[i - step]);
}

VECTORISED static void filter_row(Filter filter, u8 *restrict out, const u8 *row, const u8 *above,
                                  i64 bytes, int step) {
  if (filter == FILTER_NONE)
    memcpy(out, row, bytes);
  else if (filter == FILTER_SUB)
    apply(FILTER_SUB, out, row, above, bytes, step);
  else if (filter == FILTER_UP)
    apply(FILTER_UP, out, row, above, bytes, step);
  else if (filter == FILTER_AVERAGE)
    apply(FILTER_AVERAGE, out, row, above, bytes, step);
  else
    apply(FILTER_PAETH, out, row, above, bytes, step);
}

// Small residuals compress well. A wrapped sum on a huge row only makes a poorer choice.
VECTORISED static u32 residual_size(const u8 *residuals, i64 bytes) {
  u32 sum = 0;
  for (i64 i = 0; i < bytes; i++)
    sum += (u8)MIN(residuals[i], (u8)-residuals[i]);
  return sum;
}

static Filter best_filter(u8 *out, const u8 *row, const u8 *above, i64 bytes, int step) {
  Filter best = FILTER_NONE;
  u32 least = ~0U;
  for (Filter filter = FILTER_NONE; filter <= FILTER_PAETH; filter++) {
    filter_row(filter, out, row, above, bytes, step);
    u32 size = residual_size(out, bytes);
    if (size < least) {
      least = size;
      best = filter;
    }
  }
  return best;
}

static const u8 *stored_row(const Writer *writer, int y, u8 *scratch) {
  if (writer->image.shape.type == TYPE_u8)
    return ROW(u8, writer->image, y);
  u8 *row = scratch + y % 2 * writer->row_bytes;
  if (writer->bilevel)
    bits_for_file(row, ROW(u8, writer->image, y), writer->image.shape.width, false);
  else
    row_for_file(row, &writer->image, y);
  return row;
}

static void fill_strip(void *context, u8 *strip, int top, int rows, u8 *scratch) {
  const Writer *writer = context;
  i64 bytes = writer->row_bytes;
  int step = writer->image.shape.channels * type_size(writer->image.shape.type);
  const u8 *above = top ? stored_row(writer, top - 1, scratch) : memset(scratch + bytes, 0, bytes);
  Filter filter = FILTER_NONE;
  for (int y = top; y < top + rows; y++, strip += bytes + 1) {
    const u8 *row = stored_row(writer, y, scratch);
    if (writer->filtered && ((y - top) % ROWS_PER_CHOICE == 0 || y == 1))
      filter = best_filter(strip + 1, row, above, bytes, step);
    strip[0] = filter;
    filter_row(filter, strip + 1, row, above, bytes, step);
    above = row;
  }
}

static bool put_strip(void *context, int index, u8 *data, size_t bytes) {
  (void)index;
  return put_chunk(((Writer *)context)->file, "IDAT", data, bytes);
}

static bool put_header(const Writer *writer, const Metadata *metadata) {
  static const u8 color_types[] = {[1] = 0, [2] = 4, [3] = 2, [4] = 6};
  Shape shape = writer->image.shape;
  struct __attribute__((packed)) {
    u32 width, height;
    u8 depth, color_type, methods[3];
  } header = {htobe32(shape.width),
              htobe32(shape.height),
              writer->bilevel ? 1 : 8 * type_size(shape.type),
              color_types[shape.channels],
              {0}};
  struct __attribute__((packed)) {
    u32 x, y;
    u8 per_metre;
  } resolution = {htobe32(sample_encode(TYPE_i32, metadata->x_dpi * INCHES_PER_METRE)),
                  htobe32(sample_encode(TYPE_i32, metadata->y_dpi * INCHES_PER_METRE)), true};
  return file_put(writer->file, PNG_SIGNATURE, sizeof PNG_SIGNATURE) &&
         put_chunk(writer->file, "IHDR", &header, sizeof header) &&
         (!metadata->x_dpi || put_chunk(writer->file, "pHYs", &resolution, sizeof resolution));
}

static bool png_write(FILE *file, const Writing *writing) {
  Shape shape = writing->image.shape;
  int level = deflate_level(writing->options);
  bool bilevel = shape.type == TYPE_bit && shape.channels == 1;
  Writer writer = {file, writing->image, bilevel, level > 0,
                   bilevel ? row_bytes(shape) : unpacked_row_bytes(shape)};
  Deflation deflation = {shape.height, writer.row_bytes + 1, level,     true,
                         &writer,      fill_strip,           put_strip, NULL};
  return put_header(&writer, &writing->options->metadata) && deflate_strips(&deflation) &&
         put_chunk(file, "IEND", "", 0);
}

static bool png_holds(const Writing *writing) {
  if (writing->options->compression > COMPRESSION_IS_DEFLATE)
    return fail("PNG's compression is \"none\", \"deflate\" or a level from 0 to 9");
  return holds_unsigned("PNG", writing->image.shape.type, TYPE_u16) &&
         holds_channels("PNG", writing->image.shape, writing->image.shape.channels <= 4,
                        "1 to 4 channels");
}

static bool png_recognises(const u8 *signature) {
  return !memcmp(signature + 1, PNG_SIGNATURE + 1, 3); // libpng says what is wrong with the rest.
}

const Format png_format = {.name = "PNG",
                           .extensions = {".png"},
                           .has_compression = true,
                           .has_resolution = true,
                           .recognises = png_recognises,
                           .read = png_read,
                           .holds = png_holds,
                           .write = png_write};
