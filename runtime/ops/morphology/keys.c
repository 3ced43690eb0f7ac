#include "ops/morphology/keys.h"

#include "base/common.h"
#include <string.h>

// The flip repeated, so that integers of any size go by bytes.
static u64 flip_word(Type type, bool dilate) {
  return key_flip(type, dilate) * (~0ULL / (~0ULL >> (64 - type_bits(type))));
}

VECTORISED static void flip_bytes(u8 *out, const u8 *in, u64 flip, i64 bytes) {
  i64 i = 0;
  INDEPENDENT
  for (u64 word; i < bytes / 8 * 8; i += 8) {
    memcpy(&word, in + i, 8);
    word ^= flip;
    memcpy(out + i, &word, 8);
  }
  for (; i < bytes; i++)
    out[i] = in[i] ^ (u8)(flip >> 8 * (i % 8));
}

#define DEFINE_FLOAT_LOOPS(T, K)                                                                   \
  VECTORISED static void T##_to_keys(K *restrict keys, const T *samples, u64 flip, i64 count) {    \
    for (i64 i = 0; i < count; i++)                                                                \
      keys[i] = FLOAT_KEY(K, samples[i], flip);                                                    \
  }                                                                                                \
  VECTORISED static void keys_to_##T(K *restrict bits, const K *keys, u64 flip, i64 count) {       \
    for (i64 i = 0; i < count; i++)                                                                \
      bits[i] = FLOAT_BITS(K, keys[i], flip);                                                      \
  }
DEFINE_FLOAT_LOOPS(f32, u32)
DEFINE_FLOAT_LOOPS(f64, u64)

// Moves the bits of `count` words `shift` places up.
VECTORISED static void raise_bits(u64 *words, int shift, i64 count) {
  for (i64 i = count - 1; i > 0; i--)
    words[i] = words[i] << shift | words[i - 1] >> (64 - shift);
  words[0] <<= shift;
}

void samples_to_keys(Type type, bool dilate, void *keys, i64 at, const void *samples, i64 count) {
  u64 flip = flip_word(type, dilate);
  if (type == TYPE_f32) {
    f32_to_keys((u32 *)keys + at, samples, flip, count);
  } else if (type == TYPE_f64) {
    f64_to_keys((u64 *)keys + at, samples, flip, count);
  } else if (type != TYPE_bit) {
    flip_bytes((u8 *)keys + at * type_size(type), samples, flip, count * type_size(type));
  } else {
    u64 *words = (u64 *)keys + at / 64;
    flip_bytes((u8 *)words, samples, flip, CEIL_DIV(count, 8));
    if (at % 64)
      raise_bits(words, (int)(at % 64), CEIL_DIV(at % 64 + count, 64));
  }
}

void keys_to_samples(Type type, bool dilate, void *samples, const void *keys, i64 count) {
  u64 flip = flip_word(type, dilate);
  if (type == TYPE_f32)
    keys_to_f32(samples, keys, flip, count);
  else if (type == TYPE_f64)
    keys_to_f64(samples, keys, flip, count);
  else
    flip_bytes(samples, keys, flip, CEIL_DIV(count * type_bits(type), 8));
}

// Each loop reads only at or ahead of where it writes, which is safe to vectorise.
#define DEFINE_LEAST(K, LEAST, AT)                                                                 \
  SHARED void least_of_##AT##_##K(K *out, const K *first, const K *table, const i64 *offsets,      \
                                  i64 count, int ways) {                                           \
    i64 a = offsets[0], b = ways > 1 ? offsets[1] : a, c = ways > 2 ? offsets[2] : a;              \
    INDEPENDENT for (i64 i = 0; i < count; i++) {                                                  \
      K one = LEAST(first[i], AT(table, i, a)), other = LEAST(AT(table, i, b), AT(table, i, c));   \
      out[i] = LEAST(one, other);                                                                  \
    }                                                                                              \
  }                                                                                                \
  VECTORISED static void least_##AT##_##K(K *out, const K *first, const K *table,                  \
                                          const i64 *offsets, int ways, i64 count) {               \
    if (ways == 1)                                                                                 \
      least_of_##AT##_##K(out, first, table, offsets, count, 1);                                   \
    else if (ways == 2)                                                                            \
      least_of_##AT##_##K(out, first, table, offsets, count, 2);                                   \
    else                                                                                           \
      least_of_##AT##_##K(out, first, table, offsets, count, 3);                                   \
  }

#define BOTH(a, b) ((a) & (b))
#define KEY(table, i, offset) (table)[(i) + (offset)]
#define WHOLE_WORD(table, i, offset) (table)[(i) + ((offset) >> 6)]
#define WORD(table, i, offset)                                                                     \
  ((table)[(i) + ((offset) >> 6)] >> ((offset)&63) | (table)[(i) + ((offset) >> 6) + 1]            \
                                                         << 1 << (~(offset)&63))
DEFINE_LEAST(u8, MIN, KEY)
DEFINE_LEAST(u16, MIN, KEY)
DEFINE_LEAST(u32, MIN, KEY)
DEFINE_LEAST(u64, MIN, KEY)
DEFINE_LEAST(u64, BOTH, WORD)
DEFINE_LEAST(u64, BOTH, WHOLE_WORD)

void least_keys(Type type, void *out, const void *first, const void *table, const i64 *offsets,
                int offset_count, i64 count) {
  switch (type_bits(type)) {
  case 1:
    ((offsets[0] | offsets[offset_count / 2] | offsets[offset_count - 1]) % 64
         ? least_WORD_u64
         : least_WHOLE_WORD_u64)(out, first, table, offsets, offset_count, CEIL_DIV(count, 64));
    break;
  case 8:
    least_KEY_u8(out, first, table, offsets, offset_count, count);
    break;
  case 16:
    least_KEY_u16(out, first, table, offsets, offset_count, count);
    break;
  case 32:
    least_KEY_u32(out, first, table, offsets, offset_count, count);
    break;
  default:
    least_KEY_u64(out, first, table, offsets, offset_count, count);
  }
}

void clear_outside(Type type, void *keys, i64 first, i64 end, i64 count) {
  u8 *bytes = keys;
  i64 bits = type_bits(type), low = first * bits, high = end * bits;
  memset(bytes, 0xFF, low / 8);
  if (low % 8)
    bytes[low / 8] |= 0xFF >> (8 - low % 8);
  if (high % 8)
    bytes[high / 8] |= 0xFF << high % 8;
  memset(bytes + CEIL_DIV(high, 8), 0xFF, count * bits / 8 - CEIL_DIV(high, 8));
}
