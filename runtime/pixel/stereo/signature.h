// A pixel of any type and channel count as a string of bits, 32 to a word. Both C and CUDA.
#pragma once
#include "pixel/plane.h"

FOLDED int signature_bits(Shape shape) { return shape.channels * type_bits(shape.type); }

// Of pixel x in a row of pixels that have `bits` bits each. Zeros fill the last word.
SHARED u32 signature_word(const u32 *row, int bits, int x, int word) {
  i64 first = (i64)x * bits + 32LL * word;
  int shift = (int)(first % 32), count = MIN(bits - 32 * word, 32);
  u32 value = row[first / 32] >> shift;
  if (shift + count > 32)
    value |= row[first / 32 + 1] << (32 - shift);
  return value & ~0U >> (32 - count);
}
