#include "cpu/load.h"

#include "cpu/loops.h"
#include "pixel/bits.h"
#include <string.h>

SHARED AxisSpan span_at(const Source *source, const u8 *row, const Chunk *chunk, int done) {
  return row ? axis_span(source->x, source->x.border, chunk->x + done, chunk->count - done)
             : (AxisSpan){-1, 0, chunk->count - done};
}

// NULL for a row of fill.
SHARED const u8 *row_of(const Source *source, const Chunk *chunk) {
  int row = axis_map(source->y, source->y.border, chunk->y);
  return row < 0 ? NULL : ROW(u8, *source, row);
}

// Where the span already stands in memory, if it is all of the chunk.
SHARED const u8 *in_place(const u8 *row, const Instruction *load, AxisSpan span,
                          const Chunk *chunk) {
  i64 bits = (i64)span.first * load->channels * type_bits(load->type);
  return span.step > 0 && span.count == chunk->count && bits % 8 == 0 ? row + bits / 8 : NULL;
}

const void *load_in_place(const Source *source, const Instruction *load, const Chunk *chunk) {
  const u8 *row = row_of(source, chunk);
  return in_place(row, load, span_at(source, row, chunk, 0), chunk);
}

static void repeat_first_pixel(u8 *pixels, int size, i64 count) {
  if (size <= (int)sizeof(u64) && !(size & (size - 1))) {
    u64 pixel = 0;
    for (int i = 0; i < size; i++)
      pixel |= (u64)pixels[i] << 8 * i;
    return fill_samples(size, pixels, pixel, count);
  }
  for (i64 done = 1; done < count; done *= 2)
    memcpy(pixels + done * size, pixels, MIN(done, count - done) * size);
}

SHARED void load_span(const u8 *row, const Instruction *load, AxisSpan span, u8 *out, u8 *spare) {
  int pixel_size = load->channels * type_size(load->type), count = span.step ? span.count : 1;
  i64 lowest = span.step < 0 ? span.first - count + 1 : span.first;
  const u8 *in = load->type == TYPE_bit ? spare : row + lowest * pixel_size;
  if (load->type == TYPE_bit)
    bits_unpack(span.step < 0 ? spare : out, row, lowest * pixel_size, (i64)count * pixel_size);
  else if (span.step >= 0)
    copy_bytes(out, in, (i64)count * pixel_size);
  if (span.step < 0)
    reverse_pixels(pixel_size, out, in, count);
  if (span.step == 0)
    repeat_first_pixel(out, pixel_size, span.count);
}

const void *load_samples(const Source *source, const Instruction *load, const Chunk *chunk, u8 *out,
                         u8 *spare) {
  const u8 *row = row_of(source, chunk);
  int size = type_size(load->type);
  for (int done = 0; done < chunk->count;) {
    AxisSpan span = span_at(source, row, chunk, done);
    if (load->type != TYPE_bit && in_place(row, load, span, chunk))
      return in_place(row, load, span, chunk);
    u8 *to = out + (i64)done * load->channels * size;
    if (span.first < 0)
      fill_samples(size, to, source->fill, (i64)span.count * load->channels);
    else
      load_span(row, load, span, to, spare);
    done += span.count;
  }
  return out;
}

static u64 reversed(u64 bits) {
  bits = (bits >> 1 & 0x5555555555555555) | (bits & 0x5555555555555555) << 1;
  bits = (bits >> 2 & 0x3333333333333333) | (bits & 0x3333333333333333) << 2;
  return __builtin_bswap64((bits >> 4 & 0x0F0F0F0F0F0F0F0F) | (bits & 0x0F0F0F0F0F0F0F0F) << 4);
}

const void *load_packed(const Source *source, const Instruction *load, const Chunk *chunk, u8 *out,
                        u8 *spare) {
  const u8 *row = row_of(source, chunk);
  i64 channels = load->channels;
  for (i64 done = 0; done < chunk->count;) {
    AxisSpan span = span_at(source, row, chunk, (int)done);
    if (in_place(row, load, span, chunk))
      return in_place(row, load, span, chunk);
    i64 at = done * channels, first = span.first * channels, count = span.count * channels;
    if (span.first < 0 || (span.step == 0 && channels == 1)) {
      bits_append_same(out, at, span.first < 0 ? source->fill : row[first / 8] >> first % 8 & 1,
                       count);
    } else if (span.step > 0) {
      bits_append(out, at, row, first, count);
    } else if (span.step < 0 && channels == 1) {
      i64 words = CEIL_DIV(count, 64);
      u64 *forward = (u64 *)spare, *backward = forward + words;
      bits_copy(spare, row, first - count + 1, count);
      for (i64 i = 0; i < words; i++)
        backward[i] = reversed(forward[words - 1 - i]);
      bits_append(out, at, (const u8 *)backward, -count & 63, count);
    } else {
      load_span(row, load, span, spare, spare + count);
      bits_pack(at % 8 ? spare + count : out + at / 8, spare, count);
      if (at % 8)
        bits_append(out, at, spare + count, 0, count);
    }
    done += span.count;
  }
  return out;
}
