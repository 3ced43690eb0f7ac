// Every per-pixel formula, written once for both back ends. Both C and CUDA.
#pragma once
#include "pixel/cast.h"
#include "pixel/rank.h"

#define IS_NEGATIVE(T, a) (BITS_OF(a) >> (8 * sizeof(T) - 1))

// NaN wins, and -0 is below +0.
#define LESSER(T, a, b)                                                                            \
  ((a) < (b) || (a) != (a) || (IS_FLOAT(T) && (a) == (b) && IS_NEGATIVE(T, a)) ? (a) : (b))
#define GREATER(T, a, b)                                                                           \
  ((a) > (b) || (a) != (a) || (IS_FLOAT(T) && (a) == (b) && IS_NEGATIVE(T, b)) ? (a) : (b))

// From a remainder with the sign of the dividend to one with the sign of the divisor.
SHARED f64 floor_remainder(f64 remainder, f64 divisor) {
  return remainder == 0 ? 0 : (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

// X(name, operands, types of T, result, expression). The operands a, b and c all have type T; U is
// UNSIGNED(T). `bit` operands use the formulas of u8.
// clang-format off
#define FORMULAS(X) \
  X(add,          2, FLOAT_TYPES,   T,   a + b) \
  X(subtract,     2, FLOAT_TYPES,   T,   a - b) \
  X(multiply,     2, FLOAT_TYPES,   T,   a * b) \
  X(divide,       2, FLOAT_TYPES,   T,   a / b) \
  X(mod,          2, FLOAT_TYPES,   T,   floor_remainder(fmod(a, b), b)) \
  X(pow,          2, FLOAT_TYPES,   T,   b == 2 ? a * a : (T)pow((f64)a, (f64)b)) \
  X(negate,       1, FLOAT_TYPES,   T,   -a) \
  X(wrapping_add, 2, INTEGER_TYPES, T,   (u32)a + (u32)b) \
  X(minimum,      2, NUMBER_TYPES,  T,   LESSER(T, a, b)) \
  X(maximum,      2, NUMBER_TYPES,  T,   GREATER(T, a, b)) \
  X(absdiff,      2, NUMBER_TYPES,  U,   a > b ? (U)a - (U)b : (U)b - (U)a + 0) \
  X(eq,           2, NUMBER_TYPES,  bit, a == b) \
  X(lt,           2, NUMBER_TYPES,  bit, a < b) \
  X(le,           2, NUMBER_TYPES,  bit, a <= b) \
  X(within,       3, NUMBER_TYPES,  bit, (b <= a) & (a <= c)) \
  X(ranks_below,  2, NUMBER_TYPES,  bit, RANK(T, a, false) < RANK(T, b, false)) \
  X(ranks_above,  2, NUMBER_TYPES,  bit, RANK(T, a, true) < RANK(T, b, true)) \
  X(select,       3, NUMBER_TYPES,  T,   a != 0 ? b : c) \
  X(band,         2, NUMBER_TYPES,  T,   FROM_BITS(T, BITS_OF(a) & BITS_OF(b))) \
  X(bor,          2, NUMBER_TYPES,  T,   FROM_BITS(T, BITS_OF(a) | BITS_OF(b))) \
  X(bxor,         2, NUMBER_TYPES,  T,   FROM_BITS(T, BITS_OF(a) ^ BITS_OF(b))) \
  X(all_ones_if,  1, NUMBER_TYPES,  T,   FROM_BITS(T, a != 0 ? ALL_BITS(T) : 0)) \
  X(lshift,       2, INTEGER_TYPES, T,   BITS_OF(b) < 32 ? (u32)BITS_OF(a) << BITS_OF(b) : 0) \
  X(rshift,       2, INTEGER_TYPES, T,   BITS_OF(b) < 32 ? (u32)BITS_OF(a) >> BITS_OF(b) : 0) \
  X(popcount,     1, NUMBER_TYPES,  u8,  count_bits(BITS_OF(a)) + count_bits((u64)BITS_OF(a) >> 32))
// clang-format on
