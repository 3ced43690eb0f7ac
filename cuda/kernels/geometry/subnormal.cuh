// Weighing samples without converting them. The bits of a small unsigned sample are a subnormal f32
// as they stand, and a weight times GAIN lifts the product to a real that counts in UNITs. Powers
// of two change no rounding.
#pragma once
#include "pixel/real.h"
#include "tile.cuh"

constexpr Type TYPE = Input0::TYPE, RESULT = Type(RESULT_TYPE);
typedef Sample<real_type(TYPE)> Real;

constexpr bool IS_SUBNORMAL = TYPE == TYPE_u8 || TYPE == TYPE_u16;
constexpr Real GAIN = IS_SUBNORMAL ? 0x1p126 : 1, UNIT = IS_SUBNORMAL ? 0x1p-23 : 1;

template <int N>
SHARED Real raw_at(const Run<TYPE, N> &run, int i) {
  if constexpr (IS_SUBNORMAL)
    return f32_from_bits(N == 1 ? run.words[0] & (u32)ALL_BITS(Sample<TYPE>) : run[i]);
  else
    return real_at<Real>(run, i);
}
