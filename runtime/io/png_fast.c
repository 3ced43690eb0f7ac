// The common forms of PNG, streamed through ISA-L's inflate and unfiltered a pixel per vector. The
// chunks' CRCs and the stream's Adler-32 are checked; whatever fails is left to libpng.
#include "base/common.h"
#include "io/png_codec.h"
#include "io/samples.h"
#include <endian.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT_BYTES = 256 << 10, BAND_BYTES = 256 << 10, MAX_ROW_BYTES = 64 << 20, LANES = 8 };

typedef u8 Bytes __attribute__((vector_size(LANES)));
typedef i16 Words __attribute__((vector_size(2 * LANES)));
#define BLEND(mask, a, b) (((mask) & (a)) | (~(mask) & (b)))

SHARED Words load(const u8 *pixel) {
  Bytes bytes;
  memcpy(&bytes, pixel, LANES);
  return __builtin_convertvector(bytes, Words);
}

// A pixel has up to 8 bytes. The lanes past it compute garbage, which the next pixel overwrites.
SHARED void undo(Filter filter, u8 *out, const u8 *in, const u8 *above, i64 bytes, int step) {
  Words left = {0}, corner = {0};
  for (i64 i = 0; i < bytes; i += step) {
    Words up = load(above + i), guess = left;
    if (filter == FILTER_AVERAGE) {
      guess = (left + up) >> 1;
    } else if (filter == FILTER_PAETH) {
      Words low, high, pivot = 3 * corner - up - left;
      for (int lane = 0; lane < LANES; lane++) {
        low[lane] = MIN(left[lane], up[lane]);
        high[lane] = MAX(left[lane], up[lane]);
      }
      guess = PAETH(BLEND, low, high, corner, pivot);
    }
    left = (guess + load(in + i)) & 255;
    corner = up;
    Bytes pixel = __builtin_convertvector(left, Bytes);
    memcpy(out + i, &pixel, LANES);
  }
}

VECTORISED static bool unfilter(Filter filter, u8 *out, const u8 *in, const u8 *above, i64 bytes,
                                int step) {
  if (filter == FILTER_NONE)
    memcpy(out, in, bytes);
  else if (filter == FILTER_UP)
    for (i64 i = 0; i < bytes; i++)
      out[i] = in[i] + above[i];
  else if (filter == FILTER_SUB)
    undo(FILTER_SUB, out, in, in, bytes, step);
  else if (filter == FILTER_AVERAGE)
    undo(FILTER_AVERAGE, out, in, above, bytes, step);
  else if (filter == FILTER_PAETH)
    undo(FILTER_PAETH, out, in, above, bytes, step);
  return filter <= FILTER_PAETH;
}

typedef struct Stream {
  FILE *file;
  struct {
    u32 left; // Bytes of the chunk that are not read yet.
    char name[4];
  } chunk;
  u32 crc;
  struct inflate_state state;
  int status;
  u8 input[INPUT_BYTES];
  u8 rows[];
} Stream;

static bool is_chunk(const Stream *stream, const char *name) {
  return !memcmp(stream->chunk.name, name, 4);
}

static bool open_chunk(Stream *stream) {
  if (!fread(&stream->chunk, sizeof stream->chunk, 1, stream->file))
    return false;
  stream->chunk.left = be32toh(stream->chunk.left);
  stream->crc = crc32_gzip_refl(0, (u8 *)stream->chunk.name, 4);
  return true;
}

static bool close_chunk(Stream *stream) {
  u32 crc;
  return fread(&crc, sizeof crc, 1, stream->file) && be32toh(crc) == stream->crc;
}

static bool read_piece(Stream *stream, u8 *piece, u32 bytes) {
  if (fread(piece, 1, bytes, stream->file) != bytes)
    return false;
  stream->crc = crc32_gzip_refl(stream->crc, piece, bytes);
  stream->chunk.left -= bytes;
  return true;
}

// Gathers many chunks, since most writers make them small and inflate is slow near its input's end.
static bool refill(Stream *stream) {
  u32 filled = 0;
  while (filled < INPUT_BYTES && is_chunk(stream, "IDAT")) {
    u32 bytes = MIN(stream->chunk.left, INPUT_BYTES - filled);
    if (!read_piece(stream, stream->input + filled, bytes) ||
        (!stream->chunk.left && !(close_chunk(stream) && open_chunk(stream))))
      return false;
    filled += bytes;
  }
  stream->state.next_in = stream->input;
  stream->state.avail_in = filled;
  return true;
}

// Returns how many bytes came before the stream's end, or -1.
static i64 inflate_some(Stream *stream, u8 *out, u32 bytes) {
  struct inflate_state *state = &stream->state;
  state->next_out = out;
  state->avail_out = bytes;
  while (state->avail_out && state->block_state != ISAL_BLOCK_FINISH) {
    if (!state->avail_in && !refill(stream))
      return -1;
    u32 input = state->avail_in, room = state->avail_out;
    stream->status = isal_inflate(state);
    if (stream->status != ISAL_DECOMP_OK || (state->avail_in == input && state->avail_out == room &&
                                             state->block_state != ISAL_BLOCK_FINISH))
      return -1;
  }
  return bytes - state->avail_out;
}

// Text and time stamps may follow the pixels.
static bool read_to_end(Stream *stream) {
  if (inflate_some(stream, stream->rows, 1) != 0)
    return false;
  while (is_chunk(stream, "tEXt") || is_chunk(stream, "zTXt") || is_chunk(stream, "iTXt") ||
         is_chunk(stream, "tIME")) {
    while (stream->chunk.left)
      if (!read_piece(stream, stream->input, MIN(stream->chunk.left, INPUT_BYTES)))
        return false;
    if (!close_chunk(stream) || !open_chunk(stream))
      return false;
  }
  return is_chunk(stream, "IEND") && !stream->chunk.left && close_chunk(stream);
}

typedef struct Rows {
  Plane image;
  int depth, per_band;
  bool indexed;
  i64 bytes; // As stored, without the filter's number.
  u8 *above; // Zeros at first.
} Rows;

static bool take_row(Rows *rows, int y, u8 *stored) {
  Shape shape = rows->image.shape;
  int size = type_size(shape.type);
  u8 *row = ROW(u8, rows->image, y);
  samples_swap(stored + 1, rows->bytes / size, size); // Filters treat both bytes alike.
  if (!unfilter(*stored, row, stored + 1, rows->above, rows->bytes, size * shape.channels))
    return false;
  if (rows->depth >= 8) {
    rows->above = row;
    return true;
  }
  memcpy(rows->above, row, rows->bytes);
  samples_decode(row, 1, memcpy(stored, row, rows->bytes), shape.width,
                 (Storage){KIND_UNSIGNED, rows->depth, false});
  if (!rows->indexed)
    samples_stretch(row, shape.width, (1 << rows->depth) - 1);
  return true;
}

static bool read_bands(Stream *stream, Rows rows) {
  int height = rows.image.shape.height;
  i64 stride = rows.bytes + 1;
  rows.above = stream->rows + rows.per_band * stride;
  for (int y = 0; y < height;) {
    i64 band_bytes = MIN(rows.per_band, height - y) * stride;
    if (inflate_some(stream, stream->rows, band_bytes) != band_bytes)
      return false;
    for (u8 *stored = stream->rows; stored < stream->rows + band_bytes; stored += stride)
      if (!take_row(&rows, y++, stored))
        return false;
  }
  return read_to_end(stream);
}

FastResult png_read_fast(FILE *file, const Plane *image, int depth, bool indexed) {
  i64 stride = CEIL_DIV((i64)row_samples(image->shape) * depth, 8) + 1;
  int band_rows = (int)CLAMP(BAND_BYTES / stride, 1, image->shape.height);
  Stream *stream =
      stride > MAX_ROW_BYTES ? NULL : calloc(1, sizeof *stream + (band_rows + 1) * stride + LANES);
  if (!stream)
    return FAST_DECLINED;
  stream->file = file;
  isal_inflate_init(&stream->state);
  stream->state.crc_flag = ISAL_ZLIB;
  bool done = open_chunk(stream) &&
              read_bands(stream, (Rows){*image, depth, band_rows, indexed, stride - 1, NULL});
  bool wrong_checksum = stream->status == ISAL_INCORRECT_CHECKSUM;
  free(stream);
  return done ? FAST_READ : wrong_checksum ? FAST_WRONG_CHECKSUM : FAST_DECLINED;
}
