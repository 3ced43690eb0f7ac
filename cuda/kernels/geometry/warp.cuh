// Sampling at a position, for the two kernels that warp.
#pragma once
#include "geometry/pixels.cuh"
#include "pixel/geometry/warp.h"

typedef Sample<TYPE> T;

struct Position {
  i64 x, y;
};

SHARED Pixel filled(const Warp &warp) {
  Pixel fill;
#pragma unroll
  for (int w = 0; w < fill.WORDS; w++)
    fill.words[w] = repeated_word<TYPE>(warp.fill, w);
  return fill;
}

SHARED Real blend_raw(Real a, Real b, Real part) {
  return IS_SUBNORMAL ? fma(part * GAIN, b - a, a * GAIN) : BLEND(T, a, b, part);
}

// corner(i, channel) counts in raster order.
template <class Corner>
SHARED Made blend(Position at, Corner corner) {
  Real across = fraction_of(at.x), down = fraction_of(at.y), blends[GROUP];
#pragma unroll
  for (int c = 0; c < GROUP; c++) {
    Real above = blend_raw(corner(0, c), corner(1, c), across),
         below = blend_raw(corner(2, c), corner(3, c), across);
    blends[c] = BLEND(T, above, below, down);
  }
  return rounded(blends);
}

template <class Input>
SHARED Made sample_inside(const Input &in, Position at, int part) {
  int x = (int)(at.x >> PLACES) * PER_PIXEL + part, y = at.y >> PLACES;
  if (NEAREST)
    return copied(in.template read<1>(x, y));
  Pair pairs[] = {{in, x, x + PER_PIXEL, y}, {in, x, x + PER_PIXEL, y + 1}};
  return blend(at, [&](int i, int c) { return pairs[i / 2].at(i % 2, c); });
}
