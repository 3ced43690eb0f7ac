// How samples are ordered. Both C and CUDA.
#pragma once
#include "pixel/sample.h"

#define SIGN_BIT(T) (ALL_BITS(T) ^ ALL_BITS(T) >> 1)

// NaN wins, and -0 is below +0. As masks of all ones, the tests vectorise without branches.
#define WINS(T, a, b, beats, zero)                                                                 \
  (-(beats) | -((a) != (a)) | (-(IS_FLOAT(T) & ((a) == (b))) & -(BITS_OF(zero) >= SIGN_BIT(T))))
#define LESSER(T, a, b) (WINS(T, a, b, (a) < (b), a) ? (a) : (b))
#define GREATER(T, a, b) (WINS(T, a, b, (a) > (b), b) ? (a) : (b))

// Bits that compare, unsigned, as the samples do, with -0 below +0.
#define RISING_BITS(T, a)                                                                          \
  (BITS_OF(a) ^                                                                                    \
   (IS_FLOAT(T) && BITS_OF(a) & SIGN_BIT(T) ? ALL_BITS(T) : IS_SIGNED(T) * SIGN_BIT(T)))

// The lowest rank goes to the least sample, or to the greatest. NaN comes last either way.
#define RANK(T, a, greatest)                                                                       \
  ((a) != (a) ? ALL_BITS(T) : RISING_BITS(T, a) ^ ((greatest) ? ALL_BITS(T) : 0))

// The sample that has this rank. For floats the last rank gives a NaN.
#define FROM_RISING_BITS(T, bits)                                                                  \
  FROM_BITS(                                                                                       \
      T, (bits) ^ (IS_FLOAT(T) && ~(bits)&SIGN_BIT(T) ? ALL_BITS(T) : IS_SIGNED(T) * SIGN_BIT(T)))
#define FROM_RANK(T, rank, greatest) FROM_RISING_BITS(T, (rank) ^ ((greatest) ? ALL_BITS(T) : 0))
