// Noise as a function of the seed and a sample's index, so that any schedule gives the same image.
// Both C and CUDA.
#pragma once
#include "pixel/sample.h"

// The finaliser of SplitMix64.
SHARED u64 scramble(u64 bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

// Word number `word` of row y, as eight bytes of samples of that type.
SHARED u64 noise_word(Type type, u64 seed, int y, int word) {
  u64 bits = scramble(scramble(seed) + (((u64)y << 32 | word) + 1) * 0x9E3779B97F4A7C15);
  if (type == TYPE_f64)
    return BITS_OF((f64)(bits >> 11) * 0x1p-53);
  if (type == TYPE_f32)
    return (u64)BITS_OF((f32)(u32)(bits >> 40) * 0x1p-24F) << 32 |
           BITS_OF((f32)((u32)bits >> 8) * 0x1p-24F);
  return bits;
}
