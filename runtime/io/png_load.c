// libpng reads the header, and the pixels of whatever the fast path declines, so it is libpng that
// says what is wrong with a file.
#include "io/orientation.h"
#include "io/png_codec.h"
#include "io/samples.h"
#include <png.h>
#include <string.h>

enum { CHUNK_HEADER_BYTES = 8 };

typedef struct Reader {
  Reading *reading;
  png_structp png;
  png_infop info;
  char warning[200]; // Often the cause of the error that follows.
} Reader;

static void on_error(png_structp png, const char *message) {
  const Reader *reader = png_get_error_ptr(png);
  bool vague = strstr(message, "Invalid IHDR") && *reader->warning;
  error_set("damaged PNG: %s", vague ? reader->warning : message);
  png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) {
  Reader *reader = png_get_error_ptr(png);
  // libpng only warns of a wrong checksum after the last row. A surplus does no harm.
  if (!strncmp(message, "IDAT", 4) && !strstr(message, "Too m") && !strstr(message, "Extra"))
    png_error(png, message);
  if (!*reader->warning || strstr(message, "IHDR"))
    snprintf(reader->warning, sizeof reader->warning, "%s", message);
}

static void on_read(png_structp png, u8 *data, size_t bytes) {
  if (!reading_get(png_get_io_ptr(png), data, bytes))
    png_longjmp(png, 1);
}

static void read_header(Reader *reader) {
  png_structp png = reader->png;
  png_set_read_fn(png, reader->reading, on_read);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  // Text and colour profiles are checksummed and skipped.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (const u8 *)"pHYs\0eXIf", 2);
  png_read_info(png, reader->info);
}

static void note_metadata(Reader *reader) {
  u32 bytes;
  u8 *exif;
  if (png_get_eXIf_1(reader->png, reader->info, &bytes, &exif))
    reader->reading->orientation = exif_parse(exif, bytes).orientation;
  Metadata *metadata = reader->reading->metadata;
  if (metadata) {
    metadata->x_dpi = png_get_x_pixels_per_meter(reader->png, reader->info) / INCHES_PER_METRE;
    metadata->y_dpi = png_get_y_pixels_per_meter(reader->png, reader->info) / INCHES_PER_METRE;
  }
}

static void read_rows(Reader *reader, bool indexed) {
  png_structp png = reader->png;
  Plane image = reader->reading->image->plane;
  if (indexed)
    png_set_packing(png);
  else
    png_set_expand(png);
  png_set_swap(png);
  int passes = png_set_interlace_handling(png);
  png_read_update_info(png, reader->info);
  for (int pass = 0; pass < passes; pass++)
    for (int y = 0; y < image.shape.height; y++)
      png_read_row(png, ROW(u8, image, y), NULL);
  png_read_end(png, reader->info);
}

static bool try_fast_path(Reader *reader, int depth, bool indexed) {
  FILE *file = reader->reading->file;
  off_t resume = ftello(file);
  fseeko(file, resume - CHUNK_HEADER_BYTES, SEEK_SET);
  FastResult result = png_read_fast(file, &reader->reading->image->plane, depth, indexed);
  if (result == FAST_WRONG_CHECKSUM)
    png_error(reader->png, "IDAT: incorrect data check");
  fseeko(file, resume, SEEK_SET);
  return result == FAST_READ;
}

static bool expand_palette(Reader *reader) {
  png_colorp entries = NULL;
  u8 *alphas = NULL, colors[PNG_MAX_PALETTE_LENGTH][4];
  int count = 0, alpha_count = 0;
  png_get_PLTE(reader->png, reader->info, &entries, &count);
  png_get_tRNS(reader->png, reader->info, &alphas, &alpha_count, NULL);
  for (int i = 0; i < count; i++) {
    memcpy(colors[i], &entries[i], 3);
    colors[i][3] = i < alpha_count ? alphas[i] : 255;
  }
  return palette_expand(reader->reading, (Palette){count, alpha_count > 0, colors});
}

static bool read_image(Reader *reader) {
  Reading *reading = reader->reading;
  read_header(reader);
  u32 width, height;
  int depth, color, interlace;
  png_get_IHDR(reader->png, reader->info, &width, &height, &depth, &color, &interlace, NULL, NULL);
  bool indexed = color == PNG_COLOR_TYPE_PALETTE;
  bool keyed = !indexed && png_get_valid(reader->png, reader->info, PNG_INFO_tRNS);
  if (!reading_begin(reading, width, height, png_get_channels(reader->png, reader->info) + keyed,
                     depth == 16 ? TYPE_u16 : TYPE_u8))
    return false;
  if (reading->image) {
    // Deflate shrinks 1032 to 1 at best. Past that, libpng would clear huge rows only to fail.
    if (!reading_has(reading, (double)width * height * depth / 8 / 1040))
      return fail("the file is truncated: it is too short for %ux%u pixels", width, height);
    bool plain = !interlace && !keyed && !reading->options.libpng_only;
    if (!plain || !try_fast_path(reader, depth, indexed))
      read_rows(reader, indexed);
  }
  note_metadata(reader);
  return !reading->image || !indexed || expand_palette(reader);
}

static bool read_or_jump(Reader *reader) {
  if (setjmp(png_jmpbuf(reader->png)))
    return false;
  return read_image(reader);
}

bool png_read(Reading *reading) {
  Reader reader = {.reading = reading};
  reader.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader, on_error, on_warning);
  reader.info = png_create_info_struct(reader.png);
  bool done = reader.info ? read_or_jump(&reader) : fail("out of memory for libpng");
  png_destroy_read_struct(&reader.png, &reader.info, NULL);
  return done;
}
