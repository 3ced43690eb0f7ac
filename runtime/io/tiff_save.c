// Every type is stored as it is. Strips are compressed on all cores and reach libtiff raw, except a
// mask's G4, which readers of faxes expect in one strip.
#include "base/common.h"
#include "io/deflate.h"
#include "io/samples.h"
#include "io/tiff_codec.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// LZW can grow its input by half, and offsets in a classic TIFF have 32 bits.
static const i64 MAX_CLASSIC_BYTES = 5LL << 29;

typedef struct Writer {
  TIFF *tiff;
  Plane image;
  bool bilevel, predicted;
  int compression;
  i64 row_bytes;
} Writer;

static void store_row(const Writer *writer, u8 *stored, int y) {
  const u8 *row = ROW(u8, writer->image, y);
  if (writer->bilevel) // Fax readers expect 0 to be white.
    bits_for_file(stored, row, writer->image.shape.width, true);
  else if (writer->image.shape.type == TYPE_bit)
    row_for_file(stored, &writer->image, y);
  else
    memcpy(stored, row, writer->row_bytes);
}

// TIFF's horizontal predictor.
VECTORISED static void subtract_left(u8 *restrict stored, const u8 *restrict row, Shape shape) {
  int size = type_size(shape.type), step = shape.channels, count = row_samples(shape);
#define SUBTRACT(T)                                                                                \
  for (i64 i = step; size == sizeof(T) && i < count; i++)                                          \
    ((T *)stored)[i] = ((const T *)row)[i] - ((const T *)row)[i - step];
  SUBTRACT(u8)
  SUBTRACT(u16)
  SUBTRACT(u32)
}

static void fill_strip(void *context, u8 *strip, int top, int rows, u8 *scratch) {
  (void)scratch;
  const Writer *writer = context;
  for (int y = top; y < top + rows; y++, strip += writer->row_bytes) {
    store_row(writer, strip, y);
    if (writer->predicted)
      subtract_left(strip, ROW(u8, writer->image, y), writer->image.shape);
  }
}

static bool put_strip(void *context, int index, u8 *data, size_t bytes) {
  return tiff_check(TIFFWriteRawStrip(((Writer *)context)->tiff, index, data, (tmsize_t)bytes) >=
                    0);
}

static bool write_rows(const Writer *writer) {
  u8 *stored = allocate(writer->row_bytes);
  bool done = stored;
  for (int y = 0; done && y < writer->image.shape.height; y++) {
    store_row(writer, stored, y);
    done = tiff_check(TIFFWriteScanline(writer->tiff, stored, y, 0) >= 0);
  }
  free(stored);
  return done;
}

static bool set_tags(const Writer *writer) {
  TIFF *tiff = writer->tiff;
  Shape shape = writer->image.shape;
  SampleKind kind = storage_of(shape.type).kind;
  bool rgb = shape.channels == 3 || shape.channels == 4;
  u16 extras[MAX_CHANNELS] = {shape.channels <= 4 ? EXTRASAMPLE_UNASSALPHA : 0};
  int extra_count = shape.channels - (rgb ? 3 : 1);
  bool one_strip = writer->compression == COMPRESSION_CCITTFAX4;
  const int tags[][2] = {
      {TIFFTAG_IMAGEWIDTH, shape.width},
      {TIFFTAG_IMAGELENGTH, shape.height},
      {TIFFTAG_SAMPLESPERPIXEL, shape.channels},
      {TIFFTAG_BITSPERSAMPLE, writer->bilevel ? 1 : 8 * type_size(shape.type)},
      {TIFFTAG_SAMPLEFORMAT, kind == KIND_FLOAT    ? SAMPLEFORMAT_IEEEFP
                             : kind == KIND_SIGNED ? SAMPLEFORMAT_INT
                                                   : SAMPLEFORMAT_UINT},
      {TIFFTAG_PHOTOMETRIC, writer->bilevel ? PHOTOMETRIC_MINISWHITE
                            : rgb           ? PHOTOMETRIC_RGB
                                            : PHOTOMETRIC_MINISBLACK},
      {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
      {TIFFTAG_COMPRESSION, writer->compression},
      {TIFFTAG_ROWSPERSTRIP,
       one_strip ? shape.height : MIN(strip_rows(writer->row_bytes), shape.height)},
  };
  bool set = true;
  for (int i = 0; i < COUNT_OF(tags); i++)
    set = set && TIFFSetField(tiff, tags[i][0], tags[i][1]);
  return tiff_check(
      set && (!extra_count || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, extra_count, extras)) &&
      (!writer->predicted || TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL)));
}

// libtiff's codecs work only on a file, so the strip becomes a grey image in memory.
static bool compress_by_libtiff(void *context, u8 *strip, int rows, u8 *out, u32 *room) {
  const Writer *whole = context;
  int descriptor = memfd_create("strip", MFD_CLOEXEC);
  if (descriptor < 0)
    return fail("%s", strerror(errno));
  TiffFile file;
  bool done = tiff_open(&file, descriptor, "w");
  Writer part = {.tiff = file.tiff,
                 .image.shape = {(int)whole->row_bytes, rows, 1, TYPE_u8},
                 .compression = whole->compression,
                 .row_bytes = whole->row_bytes};
  done = done && set_tags(&part) &&
         tiff_check(TIFFWriteEncodedStrip(file.tiff, 0, strip, rows * whole->row_bytes) >= 0);
  if (done) {
    i64 bytes = (i64)TIFFGetStrileByteCount(file.tiff, 0);
    off_t offset = (off_t)TIFFGetStrileOffset(file.tiff, 0);
    done = (bytes <= *room && pread(descriptor, out, bytes, offset) == bytes) ||
           fail("a strip cannot be compressed");
    *room = bytes;
  }
  tiff_close(&file);
  close(descriptor);
  return done;
}

static bool tiff_write(FILE *file, const Writing *writing) {
  static const int schemes[] = {[COMPRESSION_IS_DEFAULT] = COMPRESSION_ADOBE_DEFLATE,
                                [COMPRESSION_IS_NONE] = COMPRESSION_NONE,
                                [COMPRESSION_IS_DEFLATE] = COMPRESSION_ADOBE_DEFLATE,
                                [COMPRESSION_IS_LZW] = COMPRESSION_LZW,
                                [COMPRESSION_IS_PACKBITS] = COMPRESSION_PACKBITS};
  const SaveOptions *options = writing->options;
  Shape shape = writing->image.shape;
  Writer writer = {.image = writing->image,
                   .bilevel = shape.type == TYPE_bit && shape.channels == 1};
  writer.row_bytes = writer.bilevel ? row_bytes(shape) : unpacked_row_bytes(shape);
  writer.compression = writer.bilevel && !options->compression ? COMPRESSION_CCITTFAX4
                                                               : schemes[options->compression];
  bool deflated = writer.compression == COMPRESSION_ADOBE_DEFLATE;
  writer.predicted = (deflated || writer.compression == COMPRESSION_LZW) &&
                     shape.type != TYPE_bit && !type_is_float(shape.type);

  TiffFile output;
  bool big = writer.row_bytes * shape.height > MAX_CLASSIC_BYTES;
  bool done = tiff_open(&output, fileno(file), big ? "w8" : "w");
  writer.tiff = output.tiff;
  Deflation deflation = {shape.height,
                         writer.row_bytes,
                         deflate_level(options),
                         false,
                         &writer,
                         fill_strip,
                         put_strip,
                         deflated ? NULL : compress_by_libtiff};
  bool by_rows =
      writer.compression == COMPRESSION_NONE || writer.compression == COMPRESSION_CCITTFAX4;
  done = done && set_tags(&writer) && tiff_set_metadata(writer.tiff, &options->metadata) &&
         (by_rows ? write_rows(&writer) : deflate_strips(&deflation)) &&
         tiff_check(TIFFFlush(writer.tiff));
  tiff_close(&output);
  return done;
}

static bool tiff_recognises(const u8 *signature) {
  return !memcmp(signature, "II*", 4) || !memcmp(signature, "MM\0*", 4) ||
         !memcmp(signature, "II+", 4) || !memcmp(signature, "MM\0+", 4);
}

const Format tiff_format = {.name = "TIFF",
                            .extensions = {".tif", ".tiff"},
                            .has_pages = true,
                            .has_compression = true,
                            .has_resolution = true,
                            .has_position = true,
                            .recognises = tiff_recognises,
                            .read = tiff_read,
                            .write = tiff_write};
