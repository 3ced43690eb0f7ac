#include "cpu/load.h"

#include "cpu/loops.h"
#include "pixel/bits.h"
#include <string.h>

static AxisSpan span_at(const Source *source, Chunk chunk, int done) {
  return axis_span(source->x, source->x.border, chunk.x + done, chunk.count - done);
}

// NULL for a row of fill.
static const u8 *row_of(const Source *source, Chunk chunk) {
  int row = axis_map(source->y, source->y.border, chunk.y);
  return row < 0 ? NULL : ROW(u8, *source, row);
}

const void *load_in_place(const Source *source, const Instruction *load, Chunk chunk) {
  const u8 *row = row_of(source, chunk);
  AxisSpan span = span_at(source, chunk, 0);
  i64 bits = (i64)span.first * load->channels * type_bits(load->type);
  return row && span.step > 0 && span.count == chunk.count && bits % 8 == 0 ? row + bits / 8 : NULL;
}

static void repeat_first_pixel(u8 *pixels, i64 pixel_size, i64 count) {
  for (i64 done = 1; done < count; done *= 2)
    memcpy(pixels + done * pixel_size, pixels, MIN(done, count - done) * pixel_size);
}

static void load_span(const u8 *row, const Instruction *load, AxisSpan span, u8 *out, u8 *spare) {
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

const void *load_samples(const Source *source, const Instruction *load, Chunk chunk, u8 *out,
                         u8 *spare) {
  const void *in_place = load->type == TYPE_bit ? NULL : load_in_place(source, load, chunk);
  const u8 *row = row_of(source, chunk);
  int size = type_size(load->type);
  for (int done = 0; !in_place && done < chunk.count;) {
    AxisSpan span = row ? span_at(source, chunk, done) : (AxisSpan){-1, 0, chunk.count};
    u8 *to = out + (i64)done * load->channels * size;
    if (span.first < 0)
      fill_samples(size, to, source->fill, (i64)span.count * load->channels);
    else
      load_span(row, load, span, to, spare);
    done += span.count;
  }
  return in_place ? in_place : out;
}

const void *load_packed(const Source *source, const Instruction *load, Chunk chunk, u8 *out,
                        u8 *spare) {
  const void *in_place = load_in_place(source, load, chunk);
  const u8 *row = row_of(source, chunk);
  i64 channels = load->channels;
  // In steps of 8 pixels, which start on a byte.
  for (int done = 0, count; !in_place && done < chunk.count; done += count) {
    int left = chunk.count - done;
    AxisSpan span = row ? span_at(source, chunk, done) : (AxisSpan){-1, 0, left};
    count = span.count == left ? left : span.count / 8 * 8;
    u8 *to = out + done / 8 * channels;
    if (count && span.first < 0) {
      memset(to, source->fill ? 0xFF : 0, CEIL_DIV(count * channels, 8));
    } else if (count && span.step > 0) {
      bits_copy(to, row, span.first * channels, count * channels);
    } else {
      count = count ? count : MIN(left, 8);
      load_samples(source, load, (Chunk){chunk.x + done, chunk.y, count}, spare,
                   spare + count * channels);
      bits_pack(to, spare, count * channels);
    }
  }
  return in_place ? in_place : out;
}
