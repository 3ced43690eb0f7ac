// The order in which argmin and argmax prefer samples. Both C and CUDA.
#pragma once
#include "pixel/sample.h"

#define SIGN_BIT(T) (ALL_BITS(T) ^ ALL_BITS(T) >> 1)

// Bits that compare, unsigned, as the samples do, with -0 below +0.
#define RISING_BITS(T, a)                                                                          \
  (BITS_OF(a) ^                                                                                    \
   (IS_FLOAT(T) && BITS_OF(a) & SIGN_BIT(T) ? ALL_BITS(T) : IS_SIGNED(T) * SIGN_BIT(T)))

// The lowest rank goes to the least sample, or to the greatest. NaN comes last either way.
#define RANK(T, a, greatest)                                                                       \
  ((a) != (a) ? ALL_BITS(T) : RISING_BITS(T, a) ^ ((greatest) ? ALL_BITS(T) : 0))
