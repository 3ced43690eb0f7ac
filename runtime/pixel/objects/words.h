// A mask as words of 32 pixels, the leftmost in the lowest bit. Both C and CUDA.
#pragma once
#include "pixel/plane.h"

enum { WORD_PIXELS = 32 };

SHARED int words_per_row(Shape shape) { return CEIL_DIV(shape.width, WORD_PIXELS); }

// Of bits that are not all 0.
SHARED int leading_zeros(u32 bits) {
#ifdef __CUDACC__
  return __clz(bits);
#else
  // By way of a float, as the instruction does not vectorise before AVX-512. Without the bit after
  // the first, nothing rounds up.
  return 127 + 31 - (int)(BITS_OF((f32)(bits & ~(bits >> 1))) >> 23);
#endif
}

SHARED int trailing_zeros(u32 bits) {
#ifdef __CUDACC__
  return __ffs(bits) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

// The bits of word x that lie inside a row.
SHARED u32 inside_row(int width, int x) { return ~0U >> MAX(WORD_PIXELS * (x + 1) - width, 0); }

// Word x of row y, both inside the mask.
SHARED u32 mask_word(Plane mask, int x, int y) {
  return ROW(u32, mask, y)[x] & inside_row(mask.shape.width, x);
}
