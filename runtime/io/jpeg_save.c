// Strips are encoded on all cores, each as a JPEG of its own with the standard Huffman tables, and
// their scans are joined by restart markers. The pixels are those that one encoder would give.
#include "base/threads.h"
#include "io/jpeg_codec.h"
#include "io/samples.h"
#include <stdlib.h>
#include <string.h>

// Whole rows of blocks. At the greatest width their number still fits a restart interval.
enum { STRIP_ROWS = 32 };
enum { DEFAULT_QUALITY = 95 };

typedef struct Writer {
  const Writing *writing;
  int strip_rows, count;
  struct Strip {
    char *data;
    size_t bytes;
  } * strips;
} Writer;

static void configure(j_compress_ptr encoder, const Writer *writer, int rows) {
  const SaveOptions *options = writer->writing->options;
  Shape shape = writer->writing->image.shape;
  encoder->image_width = shape.width;
  encoder->image_height = rows;
  encoder->input_components = shape.channels;
  encoder->in_color_space = shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(encoder);
  jpeg_set_quality(encoder, options->quality ? options->quality : DEFAULT_QUALITY, true);
  if (writer->count > 1)
    encoder->restart_in_rows = STRIP_ROWS / DCTSIZE / encoder->comp_info[0].v_samp_factor;
  if (options->metadata.x_dpi) {
    encoder->density_unit = DENSITY_PER_INCH;
    encoder->X_density = sample_encode(TYPE_u16, options->metadata.x_dpi);
    encoder->Y_density = sample_encode(TYPE_u16, options->metadata.y_dpi);
  }
}

static bool encode(j_compress_ptr encoder, const Writer *writer, int top, FILE *file, u8 *row) {
  if (setjmp(JPEG_ESCAPE(encoder)))
    return false;
  const Plane *image = &writer->writing->image;
  int rows = MIN(writer->strip_rows, image->shape.height - top);
  jpeg_create_compress(encoder);
  jpeg_stdio_dest(encoder, file);
  configure(encoder, writer, rows);
  jpeg_start_compress(encoder, true);
  for (int y = top; y < top + rows; y++) {
    row_for_file(row, image, y);
    jpeg_write_scanlines(encoder, &row, 1);
  }
  jpeg_finish_compress(encoder);
  return true;
}

static bool encode_strip(void *context, int index) {
  const Writer *writer = context;
  struct Strip *strip = &writer->strips[index];
  FILE *file = open_memstream(&strip->data, &strip->bytes);
  if (!file)
    return fail("out of memory for compression");
  JpegErrors errors;
  struct jpeg_compress_struct encoder = {.err = jpeg_errors_init(&errors)};
  u8 *row = allocate(unpacked_row_bytes(writer->writing->image.shape));
  bool done = row && encode(&encoder, writer, index * writer->strip_rows, file, row);
  jpeg_destroy_compress(&encoder);
  free(row);
  bool closed = fclose(file) == 0 && strip->data;
  return done && (closed || fail("out of memory for compression"));
}

// The first strip's header serves them all, and each end marker but the last becomes a restart.
static bool put_strip(FILE *file, const Writer *writer, int index) {
  u8 *data = (u8 *)writer->strips[index].data;
  size_t bytes = writer->strips[index].bytes;
  size_t header_bytes = jpeg_set_height(data, bytes, writer->writing->image.shape.height);
  size_t skipped = index ? header_bytes : 0;
  if (index + 1 < writer->count)
    data[bytes - 1] = JPEG_RST0 + index % RESTART_NUMBERS;
  return file_put(file, data + skipped, bytes - skipped);
}

static bool jpeg_write(FILE *file, const Writing *writing) {
  Shape shape = writing->image.shape;
  int rows = (i64)shape.width * shape.height < JPEG_PARALLEL_PIXELS ? shape.height : STRIP_ROWS;
  Writer writer = {writing, rows, CEIL_DIV(shape.height, rows), NULL};
  writer.strips = allocate(writer.count * sizeof *writer.strips);
  if (!writer.strips)
    return false;
  bool done = parallel_for(writer.count, encode_strip, &writer);
  for (int i = 0; i < writer.count; i++) {
    done = done && put_strip(file, &writer, i);
    free(writer.strips[i].data);
  }
  free(writer.strips);
  return done;
}

static bool jpeg_holds(const Writing *writing) {
  Shape shape = writing->image.shape;
  const Metadata *metadata = &writing->options->metadata;
  if (MAX(shape.width, shape.height) > JPEG_MAX_DIMENSION)
    return fail("JPEG holds up to %ld pixels a side, not %dx%d: save as .png or .tif",
                JPEG_MAX_DIMENSION, shape.width, shape.height);
  if (MAX(metadata->x_dpi, metadata->y_dpi) > HIGHEST(u16))
    return fail("JPEG holds up to 65535 dpi: save as .png or .tif, or drop metadata_from");
  return holds_unsigned("JPEG", shape.type, TYPE_u8) &&
         holds_channels("JPEG", shape, shape.channels == 1 || shape.channels == 3,
                        "1 or 3 channels");
}

static bool jpeg_recognises(const u8 *signature) { return !memcmp(signature, "\xFF\xD8\xFF", 3); }

const Format jpeg_format = {.name = "JPEG",
                            .extensions = {".jpg", ".jpeg"},
                            .has_quality = true,
                            .has_resolution = true,
                            .recognises = jpeg_recognises,
                            .read = jpeg_read,
                            .holds = jpeg_holds,
                            .write = jpeg_write};
