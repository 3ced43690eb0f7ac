// libFuzzer's target for the parsers that are our own. GPUIMG_FUZZ names one.
#include "base/common.h"
#include "base/error.h"
#include "base/settings.h"
#include "io/files.h"
#include "io/orientation.h"
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

enum { MAX_PNG_BYTES = 1 << 16, PNG_SIGNATURE_BYTES = 8, CHUNK_FRAME_BYTES = 12 };

static int descriptor;
static char path[32];

static void require(bool holds, const char *claim) {
  if (holds)
    return;
  fprintf(stderr, "Not true: %s. The last message: %s\n", claim, error_message());
  abort();
}

static bool load(const u8 *data, size_t bytes, LoadOptions options, HostImage *image) {
  require(pwrite(descriptor, data, bytes, 0) == (ssize_t)bytes &&
              !ftruncate(descriptor, (off_t)bytes),
          "the input was written");
  error_set("none");
  bool loaded = image_load(path, options, image);
  require(loaded || (!strncmp(error_message(), path, strlen(path)) &&
                     strcmp(error_message() + strlen(path), ": none") != 0),
          "a failure names the file and a cause");
  return loaded;
}

static void fuzz_file(const u8 *data, size_t bytes) {
  HostImage image = {0};
  load(data, bytes, (LoadOptions){0}, &image);
  host_image_free(&image);
}

static bool same_samples(Plane a, Plane b) {
  bool same = !memcmp(&a.shape, &b.shape, sizeof a.shape);
  for (int y = 0; same && y < a.shape.height; y++)
    same = !memcmp(ROW(u8, a, y), ROW(u8, b, y), row_bytes(a.shape));
  return same;
}

static void compare_png_readers(const u8 *data, size_t bytes) {
  HostImage ours = {0}, theirs = {0};
  bool by_us = load(data, bytes, (LoadOptions){0}, &ours);
  bool checksum_failed = !by_us && strstr(error_message(), "incorrect data check");
  bool by_libpng = load(data, bytes, (LoadOptions){.libpng_only = true}, &theirs);
  require(by_us == by_libpng || checksum_failed, "the fast path accepts what libpng does");
  require(!by_us || same_samples(ours.plane, theirs.plane), "both give the same samples");
  host_image_free(&ours);
  host_image_free(&theirs);
}

// The length of the chunk at `at`, or -1 if the file ends first.
static i64 chunk_length(const u8 *png, size_t bytes, size_t at) {
  u32 length;
  if (at + CHUNK_FRAME_BYTES > bytes)
    return -1;
  memcpy(&length, png + at, sizeof length);
  return be32toh(length) <= bytes - at - CHUNK_FRAME_BYTES ? (i64)be32toh(length) : -1;
}

#define FOR_EACH_CHUNK(at, length, png, bytes)                                                     \
  for (i64 at = PNG_SIGNATURE_BYTES, length; ((length) = chunk_length(png, bytes, at)) >= 0;       \
       (at) += (length) + CHUNK_FRAME_BYTES)

static void mend_adler(u8 *png, size_t bytes) {
  static u8 stream[MAX_PNG_BYTES], *places[MAX_PNG_BYTES], rows[1 << 20];
  uLong count = 0;
  FOR_EACH_CHUNK(at, length, png, bytes) {
    for (i64 i = 0; i < length && !memcmp(png + at + 4, "IDAT", 4); i++, count++) {
      places[count] = png + at + 8 + i;
      stream[count] = *places[count];
    }
  }
  z_stream inflater = {.next_in = stream + 2,
                       .avail_in = MAX(count, 2) - 2,
                       .next_out = rows,
                       .avail_out = sizeof rows};
  inflateInit2(&inflater, -MAX_WBITS);
  if (inflate(&inflater, Z_FINISH) == Z_STREAM_END && inflater.avail_in >= 4) {
    uLong adler = adler32(1, rows, inflater.total_out);
    for (int i = 0; i < 4; i++)
      *places[inflater.next_in - stream + i] = adler >> (24 - 8 * i);
  }
  inflateEnd(&inflater);
}

// Also with the checksums made right, or hardly a mutation would get past them.
static void fuzz_png(const u8 *data, size_t bytes) {
  static u8 png[MAX_PNG_BYTES];
  if (bytes > MAX_PNG_BYTES)
    return;
  compare_png_readers(data, bytes);
  memcpy(png, data, bytes);
  mend_adler(png, bytes);
  FOR_EACH_CHUNK(at, length, png, bytes) {
    u32 crc = htobe32(crc32(0, png + at + 4, length + 4));
    memcpy(png + at + 8 + length, &crc, sizeof crc);
  }
  compare_png_readers(png, bytes);
}

// Only the search for restart markers is ours. libjpeg's verdict on bad codes depends on its
// buffer.
static void fuzz_jpeg(const u8 *data, size_t bytes) {
  HostImage whole = {0}, bands = {0};
  bool by_one = load(data, bytes, (LoadOptions){0}, &whole);
  settings.threads = 3;
  bool by_several = load(data, bytes, (LoadOptions){0}, &bands);
  settings.threads = 1;
  require(!by_one || (by_several && same_samples(whole.plane, bands.plane)),
          "bands give the samples of one decoder");
  host_image_free(&whole);
  host_image_free(&bands);
}

static void fuzz_exif(const u8 *data, size_t bytes) {
  Exif exif = exif_parse(data, bytes);
  require(exif.orientation >= 1 && exif.orientation <= 8, "the orientation is one of eight");
  require(isfinite(exif.x_dpi) && isfinite(exif.y_dpi), "the resolution is finite");
}

// An input whose second byte is not among `marks` would go to another parser.
static const struct Parser {
  const char *name, *marks;
  void (*fuzz)(const u8 *data, size_t bytes);
} parsers[] = {{"exif", "IM", fuzz_exif}, {"jpeg", "\xD8", fuzz_jpeg},   {"npy", "N", fuzz_file},
               {"pfm", "Ff", fuzz_file},  {"pnm", "1234567", fuzz_file}, {"png", "P", fuzz_png}},
  *parser;

int LLVMFuzzerInitialize(__attribute__((unused)) int *argc, __attribute__((unused)) char ***argv) {
  const char *name = getenv("GPUIMG_FUZZ");
  for (int i = 0; name && i < COUNT_OF(parsers); i++)
    parser = strcmp(name, parsers[i].name) ? parser : &parsers[i];
  require(parser, "GPUIMG_FUZZ names a parser");
  settings.threads = 1;
  settings.memory_limit = 1 << 20;
  descriptor = memfd_create("input", 0);
  snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t bytes) {
  if (bytes < 2 || strchr(parser->marks, data[1]))
    parser->fuzz(data, bytes);
  return 0;
}
