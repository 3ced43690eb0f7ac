// The median of bits, a word of samples at a time. Both C and CUDA.
//
// A count is sliced: word i holds its binary digit i for each of the samples.
#pragma once
#include "pixel/plane.h"

#ifdef __CUDACC__
typedef u32 Samples;
#define FUNNEL __funnelshift_r
#else
typedef u32 Samples __attribute__((vector_size(32), aligned(4), may_alias));
#define FUNNEL(low, high, shift) ((low) >> (shift) | (high) << 1 << (31 - (shift)))
#endif

enum { MAX_COLUMN_DIGITS = 4 };

// The digits that count a column of a window, of up to 15. The whole window takes twice as many.
FOLDED int column_digits(int size) { return size < 4 ? 2 : size < 8 ? 3 : MAX_COLUMN_DIGITS; }

SHARED void add_sliced(Samples *sum, int digits, const Samples *term, int term_digits) {
  Samples none = {0}, carry = none;
  UNROLLED
  for (int i = 0; i < digits; i++) {
    Samples a = sum[i], b = i < term_digits ? term[i] : none;
    sum[i] = a ^ b ^ carry;
    carry = (a & b) | (carry & (a ^ b));
  }
}

// For the windows that start in a word of `in`. Reads up to a word past those that they cover.
SHARED void find_majority(Samples *out, Plane in, int word, int y, int size, int channels,
                          int digits) {
  Samples none = {0}, total[2 * MAX_COLUMN_DIGITS];
  // A majority carries into the top digit.
  int top = 2 * digits - 1, start = (1 << top) - (size * size + 1) / 2;
  UNROLLED
  for (int i = 0; i <= top; i++)
    total[i] = none - (u32)(start >> i & 1);
  for (int x = 0; x < size;) {
    Samples low[MAX_COLUMN_DIGITS] = {0}, high[MAX_COLUMN_DIGITS] = {0}, column[MAX_COLUMN_DIGITS];
    int further = x * channels / 32;
    for (int row = y; row < y + size; row++) {
      add_sliced(low, digits, (const Samples *)(ROW(u32, in, row) + word + further), 1);
      add_sliced(high, digits, (const Samples *)(ROW(u32, in, row) + word + further + 1), 1);
    }
    for (; x < size && x * channels / 32 == further; x++) {
      int shift = x * channels % 32;
      UNROLLED
      for (int i = 0; i < digits; i++)
        column[i] = FUNNEL(low[i], high[i], shift);
      add_sliced(total, top + 1, column, digits);
    }
  }
  *out = total[top];
}
