#include "io/samples.h"

#include "base/common.h"
#include "pixel/bits.h"
#include <string.h>

Storage storage_of(Type type) {
  SampleKind kind = type_is_float(type)    ? KIND_FLOAT
                    : type_is_signed(type) ? KIND_SIGNED
                                           : KIND_UNSIGNED;
  return (Storage){kind, type_bits(type), false};
}

bool storage_type(Storage storage, Type *type) {
  int bits = storage.bits;
  bool is_signed = storage.kind == KIND_SIGNED;
  if (storage.kind == KIND_FLOAT) {
    *type = bits == 64 ? TYPE_f64 : TYPE_f32;
    return bits == 16 || bits == 24 || bits == 32 || bits == 64 ||
           fail("%d-bit floats are not supported", bits);
  }
  *type = bits <= 8    ? (is_signed ? TYPE_i8 : TYPE_u8)
          : bits <= 16 ? (is_signed ? TYPE_i16 : TYPE_u16)
          : bits <= 32 ? (is_signed ? TYPE_i32 : TYPE_u32)
                       : TYPE_f64;
  return (bits >= 1 && bits <= 64) || fail("%d-bit integers are not supported", bits);
}

SHARED void reverse_each(u8 *restrict bytes, i64 count, int size) {
  for (i64 i = 0; i < count; i++)
    for (int low = 0, high = size - 1; low < high; low++, high--) {
      u8 first = bytes[i * size + low];
      bytes[i * size + low] = bytes[i * size + high];
      bytes[i * size + high] = first;
    }
}

VECTORISED static void swap_bytes(u8 *bytes, i64 count, int size) {
  if (size == 2)
    reverse_each(bytes, count, 2);
  else if (size == 4)
    reverse_each(bytes, count, 4);
  else if (size > 1)
    reverse_each(bytes, count, size);
}

void samples_swap(void *samples, i64 count, int sample_bytes) {
  swap_bytes(samples, count, sample_bytes);
}

static u64 stored_bits(const u8 *stored, i64 index, int bits) {
  u64 value = 0;
  if (bits % 8 == 0 && bits != 40 && bits != 48 && bits != 56) {
    memcpy(&value, stored + index * (bits / 8), bits / 8);
    return value;
  }
  for (i64 at = index * bits, end = at + bits; at < end;) {
    int left_in_byte = 8 - (int)(at % 8), taken = (int)MIN(left_in_byte, end - at);
    value = value << taken | (stored[at / 8] >> (left_in_byte - taken) & ((1 << taken) - 1));
    at += taken;
  }
  return value;
}

// Floats of 16 and 24 bits.
static double short_float_value(u64 bits, int width) {
  int fraction_bits = width == 16 ? 10 : 16, one = 1 << fraction_bits;
  int top = (1 << (width - 1 - fraction_bits)) - 1;
  int exponent = (int)(bits >> fraction_bits) & top, fraction = (int)bits & (one - 1);
  double size = exponent == top ? (fraction ? NAN : INFINITY)
                                : ldexp(fraction + (exponent ? one : 0),
                                        MAX(exponent, 1) - top / 2 - fraction_bits);
  return bits >> (width - 1) ? -size : size;
}

static bool stored_value(u64 bits, Storage storage, double *value) {
  if (storage.kind == KIND_FLOAT) {
    *value = short_float_value(bits, storage.bits);
    return true;
  }
  bool negative = storage.kind == KIND_SIGNED && bits >> (storage.bits - 1);
  u64 size = negative ? -bits & ~0ULL >> (64 - storage.bits) : bits;
  *value = negative ? -(double)size : (double)size;
  return ((double)size < 0x1p64 && (u64)(double)size == size) ||
         fail("the 64-bit integer %s%llu has no exact f64 value", negative ? "-" : "", size);
}

SHARED void scatter(u8 *samples, i64 step, const u8 *stored, i64 count, int size) {
  for (i64 i = 0; i < count; i++)
    memcpy(samples + i * step * size, stored + i * size, size);
}

// Also its own inverse.
VECTORISED static void reverse_bits(u8 *reversed, const u8 *bytes, i64 count, u8 flip) {
  for (i64 i = 0; i < count; i++) {
    u8 byte = bytes[i] ^ flip;
    byte = (byte & 0x55) << 1 | (byte >> 1 & 0x55);
    byte = (byte & 0x33) << 2 | (byte >> 2 & 0x33);
    reversed[i] = byte << 4 | byte >> 4;
  }
}

bool samples_decode(void *samples, i64 step, u8 *stored, i64 count, Storage storage) {
  Type type;
  if (!storage_type(storage, &type))
    return false;
  if (storage.swapped)
    samples_swap(stored, count, storage.bits / 8);
  int size = type_size(type);
  bool same = storage.bits == 8 * size && storage.kind == storage_of(type).kind;
  if (same && step == 1) {
    memcpy(samples, stored, count * size);
  } else if (same && size == 1) {
    scatter(samples, step, stored, count, 1);
  } else if (same) {
    scatter(samples, step, stored, count, size);
  } else if (storage.bits == 1 && type == TYPE_u8 && step == 1) {
    reverse_bits(stored, stored, CEIL_DIV(count, 8), 0);
    bits_unpack(samples, stored, 0, count);
  } else if (type == TYPE_u8 && 8 % storage.bits == 0) {
    for (i64 i = 0, at = 0; i < count; i++, at += storage.bits)
      ((u8 *)samples)[i * step] = (u8)(stored[at / 8] << at % 8) >> (8 - storage.bits);
  } else {
    for (i64 i = 0; i < count; i++) {
      double value;
      if (!stored_value(stored_bits(stored, i, storage.bits), storage, &value))
        return false;
      sample_set(type, samples, i * step, value);
    }
  }
  return true;
}

VECTORISED static void stretch(u8 *samples, i64 count, int maximum) {
  if (255 % maximum == 0)
    for (i64 i = 0; i < count; i++)
      samples[i] *= (u8)(255 / maximum);
  else
    for (i64 i = 0; i < count; i++)
      samples[i] = (samples[i] * 255 + maximum / 2) / maximum;
}

void samples_stretch(u8 *samples, i64 count, int maximum) { stretch(samples, count, maximum); }

void bits_for_file(u8 *stored, const u8 *packed, i64 count, bool inverted) {
  reverse_bits(stored, packed, CEIL_DIV(count, 8), inverted ? 0xFF : 0);
  if (count % 8)
    stored[count / 8] &= 0xFF00 >> count % 8;
}

void row_for_file(u8 *stored, const Plane *image, int y) {
  int count = row_samples(image->shape);
  if (image->shape.type == TYPE_bit) {
    bits_unpack(stored, ROW(u8, *image, y), 0, count);
    samples_stretch(stored, count, 1);
  } else {
    memcpy(stored, ROW(u8, *image, y), row_bytes(image->shape));
    samples_swap(stored, count, type_size(image->shape.type));
  }
}

#define DEFINE_CMYK_ROW(T)                                                                         \
  static void cmyk_row_##T(T(*row), Shape shape, bool inverted) {                                  \
    const u32 white = HIGHEST(T), flip = inverted ? 0 : white;                                     \
    for (T(*in) = row, *out = row; in < row + row_samples(shape); in += shape.channels) {          \
      u32 light = in[3] ^ flip;                                                                    \
      for (int c = 0; c < shape.channels; c++)                                                     \
        if (c != 3)                                                                                \
          *out++ = c < 3 ? ((in[c] ^ flip) * light + white / 2) / white : in[c];                   \
    }                                                                                              \
  }
DEFINE_CMYK_ROW(u8)
DEFINE_CMYK_ROW(u16)

void cmyk_to_rgb(Plane *image, bool inverted) {
  for (int y = 0; y < image->shape.height; y++)
    if (image->shape.type == TYPE_u8)
      cmyk_row_u8(ROW(u8, *image, y), image->shape, inverted);
    else
      cmyk_row_u16(ROW(u16, *image, y), image->shape, inverted);
  image->shape.channels--;
}

static bool palette_is_grey(Palette palette) {
  for (int i = 0; i < palette.count; i++)
    if (palette.colors[i][0] != palette.colors[i][1] ||
        palette.colors[i][0] != palette.colors[i][2])
      return false;
  return true;
}

static bool look_up(Plane result, Plane indices, Palette palette, bool grey) {
  bool wide = indices.shape.type == TYPE_u16;
  int step = indices.shape.channels, channels = result.shape.channels;
  for (int y = 0; y < result.shape.height; y++) {
    const u8 *in = ROW(u8, indices, y);
    u8 *out = ROW(u8, result, y);
    for (i64 x = 0; x < result.shape.width; x++, out += channels) {
      int index = wide ? ((const u16 *)in)[x * step] : in[x * step];
      if (index >= palette.count)
        return fail("a pixel has index %d, in a palette of %d colours", index, palette.count);
      memcpy(out, palette.colors[index] + (grey ? 2 : 0), 2); // The excess is overwritten.
      if (!grey)
        memcpy(out + 2, palette.colors[index] + 2, 2);
      if (step > 1)
        out[channels - 1] = wide ? ((const u16 *)in)[x * step + 1] >> 8 : in[x * step + 1];
    }
  }
  return true;
}

bool palette_expand(Reading *reading, Palette palette) {
  if (reading->options.palette_indices)
    return true;
  HostImage indices = *reading->image;
  *reading->image = (HostImage){0};
  Shape shape = indices.plane.shape;
  bool grey = palette_is_grey(palette), alpha = palette.has_alpha || shape.channels > 1;
  bool done = reading_begin(reading, shape.width, shape.height, (grey ? 1 : 3) + alpha, TYPE_u8) &&
              look_up(reading->image->plane, indices.plane, palette, grey);
  host_image_free(&indices);
  return done;
}
