// Coding starts afresh at a restart marker, which many cameras write. So each thread can decode a
// file of its own: the header, and the rest from a marker on. Colour is interpolated from the row
// above, so a band's first row comes from the band before it.
#include "base/threads.h"
#include "io/jpeg_codec.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_BANDS = 64, MIN_BAND_ROWS = 64 };

typedef struct Bands {
  Plane image;
  u8 *file;
  size_t bytes, header_bytes;
  int count;
  struct Band {
    int top;
    i64 restarts;  // Before it.
    size_t offset; // Of its data.
  } at[MAX_BANDS];
} Bands;

// Each band starts where both a row of blocks and a restart interval do.
static void choose_tops(Bands *bands, j_decompress_ptr decoder, int wanted) {
  bool interleaved = decoder->num_components > 1;
  int block_height = DCTSIZE * (interleaved ? decoder->max_v_samp_factor : 1);
  int block_width = DCTSIZE * (interleaved ? decoder->max_h_samp_factor : 1);
  int height = bands->image.shape.height, across = CEIL_DIV(bands->image.shape.width, block_width);
  bands->count = 1;
  for (int top = block_height; top < height && bands->count < wanted; top += block_height) {
    i64 blocks = (i64)top / block_height * across;
    if (blocks % decoder->restart_interval == 0 && top >= (i64)height * bands->count / wanted)
      bands->at[bands->count++] = (struct Band){top, blocks / decoder->restart_interval, 0};
  }
}

// Also checks the markers' numbers, which the bands' decoders cannot.
static bool find_offsets(Bands *bands) {
  const u8 *at = bands->file + bands->header_bytes, *last = bands->file + bands->bytes - 1;
  bands->at[0].offset = bands->header_bytes;
  int band = 1;
  for (i64 restarts = 0; at < last && (at = memchr(at, 0xFF, last - at)); at++) {
    if (at[1] == 0 || at[1] == 0xFF)
      continue;
    if (at[1] != JPEG_RST0 + restarts++ % RESTART_NUMBERS)
      return band == bands->count && at[1] == JPEG_EOI;
    if (band < bands->count && restarts == bands->at[band].restarts)
      bands->at[band++].offset = at + 2 - bands->file;
  }
  return false;
}

static boolean take_any_restart(j_decompress_ptr decoder, __attribute__((unused)) int expected) {
  if (decoder->unread_marker == JPEG_EOI)
    ERREXIT(decoder, JERR_INPUT_EOF);
  decoder->unread_marker = 0;
  return true;
}

static bool decode(j_decompress_ptr decoder, const Bands *bands, int index, u8 *header) {
  if (setjmp(JPEG_ESCAPE(decoder)))
    return false;
  struct Band band = bands->at[index];
  int height = bands->image.shape.height;
  bool last = index + 1 == bands->count;
  jpeg_create_decompress(decoder);
  jpeg_set_height(memcpy(header, bands->file, bands->header_bytes), bands->header_bytes,
                  height - band.top);
  jpeg_mem_src(decoder, header, bands->header_bytes);
  jpeg_read_header(decoder, true);
  decoder->src->next_input_byte = bands->file + band.offset;
  decoder->src->bytes_in_buffer = bands->bytes - band.offset;
  decoder->src->resync_to_restart = take_any_restart;
  jpeg_start_decompress(decoder);
  u8 *discarded = header + bands->header_bytes;
  for (int y = band.top; y < (last ? height : bands->at[index + 1].top + 1); y++)
    jpeg_read_scanlines(decoder,
                        &(u8 *){index && y == band.top ? discarded : ROW(u8, bands->image, y)}, 1);
  return !last || jpeg_finish_decompress(decoder);
}

static bool read_band(void *context, int index) {
  const Bands *bands = context;
  JpegErrors errors;
  struct jpeg_decompress_struct decoder = {.err = jpeg_errors_init(&errors)};
  u8 *header = allocate(bands->header_bytes + row_bytes(bands->image.shape));
  bool done = header && decode(&decoder, bands, index, header);
  jpeg_destroy_decompress(&decoder);
  free(header);
  return done;
}

bool jpeg_read_bands(j_decompress_ptr decoder, const Reading *reading) {
  Bands bands = {.image = reading->image->plane, .bytes = reading->file_bytes};
  Shape shape = bands.image.shape;
  if (!decoder->restart_interval || jpeg_has_multiple_scans(decoder) ||
      (i64)shape.width * shape.height < JPEG_PARALLEL_PIXELS ||
      reading->file_bytes > 2 * shape_bytes(shape))
    return false;
  choose_tops(&bands, decoder, MIN(MIN(threads_free(), MAX_BANDS), shape.height / MIN_BAND_ROWS));
  bands.file = bands.count > 1 ? malloc(bands.bytes) : NULL;
  bool done = bands.file &&
              pread(fileno(reading->file), bands.file, bands.bytes, 0) == (ssize_t)bands.bytes &&
              (bands.header_bytes = jpeg_set_height(bands.file, bands.bytes, shape.height)) &&
              bands.header_bytes < bands.bytes && find_offsets(&bands) &&
              parallel_for(bands.count, read_band, &bands);
  free(bands.file);
  return done;
}
