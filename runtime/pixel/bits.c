#include "pixel/bits.h"

#include "base/avx2.h"
#include "base/common.h"
#include <string.h>

static const u64 LOW_BITS = 0x0101010101010101, LOW_SEVENS = 0x7F7F7F7F7F7F7F7F,
                 EACH_BIT = 0x8040201008040201;

// 1 in each byte that is not 0.
SHARED u64 bytes_on(u64 bytes) {
  return (((bytes & LOW_SEVENS) + LOW_SEVENS) | bytes) >> 7 & LOW_BITS;
}

SHARED u8 pack_eight(u64 bytes) { return bytes_on(bytes) * 0x0102040810204080 >> 56; }

#ifdef AVX2
// These two return how many of the packed bytes they did.
AVX2 static i64 pack_words(u8 *restrict packed, const u8 *restrict samples, i64 bytes) {
#pragma GCC unroll 4
  for (i64 i = 0; i < bytes / 4; i++) {
    __m256i high_if_on = _mm256_adds_epu8(load_vector(samples + 32 * i), _mm256_set1_epi8(0x7F));
    u32 word = _mm256_movemask_epi8(high_if_on);
    memcpy(packed + 4 * i, &word, 4);
  }
  return bytes / 4 * 4;
}

AVX2 static i64 unpack_words(u8 *restrict samples, const u8 *restrict packed, i64 bytes) {
  const __m256i byte = _mm256_setr_epi64x(0, LOW_BITS, 2 * LOW_BITS, 3 * LOW_BITS);
#pragma GCC unroll 4
  for (i64 i = 0; i < bytes / 4; i++) {
    i32 word;
    memcpy(&word, packed + 4 * i, 4);
    __m256i own = _mm256_shuffle_epi8(_mm256_set1_epi32(word), byte) & (i64)EACH_BIT;
    store_vector(samples + 32 * i, _mm256_min_epu8(own, _mm256_set1_epi8(1)));
  }
  return bytes / 4 * 4;
}
#endif

static void pack_bytes(u8 *packed, const u8 *samples, i64 bytes) {
  for (i64 i = IF_AVX2(pack_words(packed, samples, bytes)); i < bytes; i++) {
    u64 eight;
    memcpy(&eight, samples + 8 * i, 8);
    packed[i] = pack_eight(eight);
  }
}

static void unpack_bytes(u8 *samples, const u8 *packed, i64 bytes) {
  for (i64 i = IF_AVX2(unpack_words(samples, packed, bytes)); i < bytes; i++) {
    u64 eight = bytes_on(packed[i] * LOW_BITS & EACH_BIT);
    memcpy(samples + 8 * i, &eight, 8);
  }
}

void bits_pack(u8 *packed, const u8 *samples, i64 count) {
  pack_bytes(packed, samples, count / 8);
  if (count % 8) {
    u64 rest = 0;
    for (i64 i = count - 1; i >= count / 8 * 8; i--)
      rest = rest << 8 | samples[i];
    packed[count / 8] = pack_eight(rest);
  }
}

static void unpack_singly(u8 *samples, const u8 *packed, i64 first, i64 count) {
  for (i64 i = 0; i < count; i++)
    samples[i] = packed[(first + i) / 8] >> (first + i) % 8 & 1;
}

void bits_unpack(u8 *samples, const u8 *packed, i64 first, i64 count) {
  i64 head = MIN(count, -first & 7), bytes = (count - head) / 8, done = head + 8 * bytes;
  unpack_singly(samples, packed, first, head);
  unpack_bytes(samples + head, packed + (first + head) / 8, bytes);
  unpack_singly(samples + done, packed, first + done, count - done);
}

VECTORISED void bits_copy(u8 *restrict to, const u8 *packed, i64 first, i64 count) {
  const u8 *from = packed + first / 8;
  int shift = (int)(first % 8);
  i64 i = 0, present = CEIL_DIV(shift + count, 8);
  for (; i + 8 < present; i += 8) {
    u64 low, high;
    memcpy(&low, from + i, 8), memcpy(&high, from + i + 1, 8);
    low = low >> shift | high << (8 - shift);
    memcpy(to + i, &low, 8);
  }
  for (; i < CEIL_DIV(count, 8); i++)
    to[i] = (from[i] | (i + 1 < present ? from[i + 1] << 8 : 0)) >> shift;
}

// Completes the byte that bit `at` lies in.
static void finish_byte(u8 *to, i64 at, u32 bits) {
  if (at % 8)
    to[at / 8] = (to[at / 8] & ((1 << at % 8) - 1)) | bits << at % 8;
}

void bits_append(u8 *to, i64 at, const u8 *packed, i64 first, i64 count) {
  i64 head = MIN(count, -at & 7);
  if (head)
    finish_byte(to, at, (packed[first / 8] | packed[(first + head - 1) / 8] << 8) >> first % 8);
  bits_copy(to + CEIL_DIV(at, 8), packed, first + head, count - head);
}

void bits_append_same(u8 *to, i64 at, bool on, i64 count) {
  if (!count)
    return;
  finish_byte(to, at, on ? 0xFF : 0);
  memset(to + CEIL_DIV(at, 8), on ? 0xFF : 0, CEIL_DIV(at + count, 8) - CEIL_DIV(at, 8));
}
