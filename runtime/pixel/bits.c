#include "pixel/bits.h"

#include "base/common.h"
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

static const u64 LOW_BITS = 0x0101010101010101, LOW_SEVENS = 0x7F7F7F7F7F7F7F7F;

// 1 in each byte that is not 0.
SHARED u64 bytes_on(u64 bytes) {
  return (((bytes & LOW_SEVENS) + LOW_SEVENS) | bytes) >> 7 & LOW_BITS;
}

SHARED u8 pack_eight(u64 bytes) { return bytes_on(bytes) * 0x0102040810204080 >> 56; }

static void pack_bytes(u8 *restrict packed, const u8 *restrict samples, i64 bytes) {
  i64 i = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (; i + 2 <= bytes; i += 2) {
    __m128i sixteen = _mm_loadu_si128((const __m128i *)(samples + 8 * i));
    u16 on = _mm_movemask_epi8(_mm_adds_epu8(sixteen, _mm_set1_epi8(0x7F)));
    memcpy(packed + i, &on, 2);
  }
#endif
  for (; i < bytes; i++) {
    u64 eight;
    memcpy(&eight, samples + 8 * i, 8);
    packed[i] = pack_eight(eight);
  }
}

static u64 unpacked[256];

AT_LOAD(list_unpacked) {
  for (int i = 0; i < COUNT_OF(unpacked); i++)
    unpacked[i] = bytes_on(i * LOW_BITS & 0x8040201008040201);
}

static void unpack_bytes(u8 *restrict samples, const u8 *restrict packed, i64 bytes) {
#pragma GCC unroll 8
  for (i64 i = 0; i < bytes; i++)
    memcpy(samples + 8 * i, &unpacked[packed[i]], 8);
}

void bits_pack(u8 *packed, const u8 *samples, i64 count) {
  pack_bytes(packed, samples, count / 8);
  if (count % 8) {
    u64 rest = 0;
    memcpy(&rest, samples + count / 8 * 8, count % 8);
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
