// libtiff decompresses strips and tiles, here both called blocks, and we place their samples. Its
// RGBA interface loses depth and premultiplies, so it serves only the colour spaces that need it.
#include "base/settings.h"
#include "base/threads.h"
#include "io/samples.h"
#include "io/tiff_codec.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_THREAD = 512 << 10 };

typedef struct Page {
  Reading *reading;
  TIFF *tiff;
  u64 offset; // Of its directory, by which other threads find it.
  u32 width, height, block_width, block_height;
  u16 channels, photometric, compression;
  int colors; // The channels before the extra ones.
  Storage storage;
  bool planar;
  i64 across, down, blocks;
  atomic_llong next;
} Page;

static u16 short_tag(TIFF *tiff, u32 tag, u16 otherwise) {
  u16 value;
  return TIFFGetField(tiff, tag, &value) ? value : otherwise;
}

static bool is_jpeg_ycbcr(const Page *page) {
  return page->photometric == PHOTOMETRIC_YCBCR && page->compression == COMPRESSION_JPEG &&
         !page->planar;
}

static bool needs_rgba(const Page *page) {
  return (page->photometric == PHOTOMETRIC_YCBCR && !is_jpeg_ycbcr(page)) ||
         page->photometric == PHOTOMETRIC_CIELAB || page->photometric == PHOTOMETRIC_ICCLAB ||
         page->photometric == PHOTOMETRIC_ITULAB || page->photometric == PHOTOMETRIC_LOGL ||
         page->photometric == PHOTOMETRIC_LOGLUV;
}

static bool describe(Page *page) {
  TIFF *tiff = page->tiff;
  page->offset = TIFFCurrentDirOffset(tiff);
  TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page->width);
  TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page->height);
  page->channels = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
  page->compression = short_tag(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  page->planar = short_tag(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  page->storage.bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE, 1);
  page->photometric =
      short_tag(tiff, TIFFTAG_PHOTOMETRIC,
                page->storage.bits == 1 ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK);
  page->reading->orientation = short_tag(tiff, TIFFTAG_ORIENTATION, 1);
  u16 extras = 0, *meanings;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &meanings);
  page->colors = page->channels - extras;

  u16 format = short_tag(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  page->storage.kind = format == SAMPLEFORMAT_IEEEFP ? KIND_FLOAT
                       : format == SAMPLEFORMAT_INT  ? KIND_SIGNED
                                                     : KIND_UNSIGNED;
  if (format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP)
    return fail("complex samples are not supported");
  u32 depth;
  if (TIFFGetField(tiff, TIFFTAG_IMAGEDEPTH, &depth) && depth > 1)
    return fail("a volume in one page (ImageDepth %u) is not supported", depth);

  page->block_width = page->width;
  page->block_height = page->height;
  if (TIFFIsTiled(tiff)) {
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &page->block_width);
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &page->block_height);
  } else if (TIFFGetField(tiff, TIFFTAG_ROWSPERSTRIP, &page->block_height)) {
    page->block_height = MIN(page->block_height, page->height);
  }
  return (page->block_width && page->block_height) || fail("its strips or tiles are empty");
}

static bool read_block(const Page *page, TIFF *tiff, i64 index, u8 *block, tmsize_t room) {
  Plane image = page->reading->image->plane;
  i64 left = index % page->across * page->block_width;
  i64 top = index / page->across % page->down * page->block_height;
  i64 channel = index / page->across / page->down, interleaved = page->planar ? 1 : page->channels;
  i64 rows = MIN(page->block_height, page->height - top);
  i64 count = MIN(page->block_width, page->width - left) * interleaved;
  i64 stride = CEIL_DIV(page->block_width * interleaved * page->storage.bits, 8);
  tmsize_t bytes = TIFFIsTiled(tiff) ? TIFFReadEncodedTile(tiff, index, block, room)
                                     : TIFFReadEncodedStrip(tiff, index, block, room);
  if (!tiff_check(bytes >= rows * stride))
    return false;
  i64 offset = (left * page->channels + channel) * type_size(image.shape.type);
  for (i64 y = 0; y < rows; y++)
    if (!samples_decode(ROW(u8, image, top + y) + offset, page->planar ? page->channels : 1,
                        block + y * stride, count, page->storage))
      return false;
  return true;
}

static bool take_blocks(Page *page, TIFF *tiff) {
  if (is_jpeg_ycbcr(page))
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  tmsize_t room = TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  if (!tiff_check(room > 0))
    return false;
  if (!within_memory_limit((double)room))
    return fail("a tile is %ux%u: %s", page->block_width, page->block_height, error_message());
  u8 *block = allocate(room);
  bool fine = block;
  for (i64 index; fine && (index = page->next++) < page->blocks;)
    fine = read_block(page, tiff, index, block, room);
  if (!fine)
    page->next = page->blocks;
  free(block);
  return fine;
}

static bool read_share(void *context, int thread) {
  Page *page = context;
  if (thread == 0)
    return take_blocks(page, page->tiff);
  if (page->next >= page->blocks)
    return true;
  TiffFile own;
  bool done = tiff_open(&own, fileno(page->reading->file), "rm") &&
              tiff_check(TIFFCurrentDirOffset(own.tiff) == page->offset ||
                         TIFFSetSubDirectory(own.tiff, page->offset)) &&
              take_blocks(page, own.tiff);
  tiff_close(&own);
  return done;
}

static bool read_blocks(Page *page) {
  page->across = CEIL_DIV((i64)page->width, page->block_width);
  page->down = CEIL_DIV((i64)page->height, page->block_height);
  page->blocks = page->across * page->down * (page->planar ? page->channels : 1);
  i64 worthwhile = MIN(page->blocks, shape_bytes(page->reading->shape) / BYTES_PER_THREAD);
  return parallel_for((int)CLAMP(worthwhile, 1, settings.threads), read_share, page);
}

static bool read_as_rgb(Page *page) {
  Plane image = page->reading->image->plane;
  char cause[1024];
  if (!TIFFRGBAImageOK(page->tiff, cause))
    return fail("%s", cause);
  u32 *pixels = allocate(sizeof(u32) * page->width * page->height);
  // Asking for the file's own orientation keeps the rows as they are stored.
  bool done =
      pixels && tiff_check(TIFFReadRGBAImageOriented(page->tiff, page->width, page->height, pixels,
                                                     page->reading->orientation, 1));
  for (i64 y = 0; done && y < page->height; y++)
    for (i64 x = 0; x < page->width; x++)
      memcpy(ROW(u8, image, y) + 3 * x, &pixels[y * page->width + x], 3);
  free(pixels);
  return done;
}

static bool expand_palette(const Page *page) {
  u16 *map[3], all = 0;
  if (page->storage.bits > 16 || page->storage.kind != KIND_UNSIGNED || page->channels > 2 ||
      !TIFFGetField(page->tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
    return fail("its palette is missing, or does not fit its samples");
  Palette palette = {.count = 1 << page->storage.bits};
  palette.colors = allocate(sizeof *palette.colors * palette.count);
  if (!palette.colors)
    return false;
  for (int i = 0; i < 3 * palette.count; i++)
    all |= map[i % 3][i / 3];
  for (int i = 0; i < 3 * palette.count; i++) // Some writers store 8 bits where 16 belong.
    palette.colors[i / 3][i % 3] = map[i % 3][i / 3] >> (all > 255 ? 8 : 0);
  bool done = palette_expand(page->reading, palette);
  free(palette.colors);
  return done;
}

static void invert_row(const Page *page, Shape shape, u8 *row) {
  bool is_signed = page->storage.kind == KIND_SIGNED;
  double white = is_signed ? -1 : ldexp(1, page->storage.bits) - 1;
  i64 count = row_samples(shape);
  if (shape.type == TYPE_u8 && page->colors == page->channels)
    for (i64 i = 0; i < count; i++)
      row[i] ^= (u8)white;
  else
    for (i64 pixel = 0; pixel < count; pixel += page->channels)
      for (i64 i = pixel; i < pixel + page->colors; i++)
        sample_set(shape.type, row, i, white - sample_get(shape.type, row, i));
}

static bool interpret(const Page *page) {
  if (page->photometric == PHOTOMETRIC_PALETTE)
    return expand_palette(page);
  Plane *image = &page->reading->image->plane;
  int bits = page->storage.bits;
  bool inverted = page->photometric == PHOTOMETRIC_MINISWHITE && page->storage.kind != KIND_FLOAT;
  if (inverted && bits > 53)
    return fail("min-is-white %d-bit integers have no exact f64 value", bits);
  for (int y = 0; y < image->shape.height; y++) {
    if (inverted)
      invert_row(page, image->shape, ROW(u8, *image, y));
    if (bits < 8 && image->shape.type == TYPE_u8)
      samples_stretch(ROW(u8, *image, y), row_samples(image->shape), (1 << bits) - 1);
  }
  if (page->photometric == PHOTOMETRIC_SEPARATED && page->channels >= 4 &&
      short_tag(page->tiff, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK) {
    if (page->storage.kind != KIND_UNSIGNED || (bits > 8 && bits != 16))
      return fail("CMYK is supported for unsigned samples of 8 or 16 bits");
    cmyk_to_rgb(image, false);
  }
  return true;
}

static bool count_pages(Reading *reading, TIFF *tiff) {
  reading->pages = (int)TIFFNumberOfDirectories(tiff);
  return tiff_check(true);
}

static bool turn_to_page(Reading *reading, TIFF *tiff) {
  int page = reading->options.page;
  if (page == 0)
    return true;
  if ((tdir_t)page == (u32)page && TIFFSetDirectory(tiff, page))
    return tiff_check(true);
  return tiff_check(true) && count_pages(reading, tiff) &&
         fail("there is no page %d: its pages are 0 to %d", page, reading->pages - 1);
}

static bool read_page(Reading *reading, TIFF *tiff) {
  if (reading->count_pages)
    return count_pages(reading, tiff);
  Page page = {.reading = reading, .tiff = tiff};
  Type type = TYPE_u8;
  if (!turn_to_page(reading, tiff) || !describe(&page))
    return false;
  bool rgba = needs_rgba(&page);
  if ((!rgba && !storage_type(page.storage, &type)) ||
      !reading_begin(reading, page.width, page.height, rgba ? 3 : page.channels, type))
    return false;
  if (!reading->image)
    return !reading->metadata || tiff_get_metadata(tiff, reading->metadata);
  if (!TIFFIsCODECConfigured(page.compression))
    return fail("TIFF compression %d is not supported", page.compression);
  return rgba ? read_as_rgb(&page) : read_blocks(&page) && interpret(&page);
}

bool tiff_read(Reading *reading) {
  TiffFile file;
  bool done = tiff_open(&file, fileno(reading->file), "rm") && read_page(reading, file.tiff);
  tiff_close(&file);
  return done;
}
