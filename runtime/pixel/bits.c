#include "pixel/bits.h"

#include "base/common.h"
#include <string.h>

static const u64 LOW_BITS = 0x0101010101010101, LOW_SEVENS = 0x7F7F7F7F7F7F7F7F;

// 1 in each byte that is not 0.
SHARED u64 bytes_on(u64 bytes) {
  return (((bytes & LOW_SEVENS) + LOW_SEVENS) | bytes) >> 7 & LOW_BITS;
}

SHARED u8 pack_eight(u64 bytes) { return bytes_on(bytes) * 0x0102040810204080 >> 56; }
SHARED u64 unpack_eight(u8 bits) { return bytes_on(bits * LOW_BITS & 0x8040201008040201); }

VECTORISED static void pack_bytes(u8 *restrict packed, const u8 *restrict samples, i64 bytes) {
  for (i64 i = 0; i < bytes; i++) {
    u64 eight;
    memcpy(&eight, samples + 8 * i, 8);
    packed[i] = pack_eight(eight);
  }
}

VECTORISED static void unpack_bytes(u8 *restrict samples, const u8 *restrict packed, i64 bytes) {
  for (i64 i = 0; i < bytes; i++) {
    u64 eight = unpack_eight(packed[i]);
    memcpy(samples + 8 * i, &eight, 8);
  }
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
