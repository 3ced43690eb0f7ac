// Every per-pixel formula, written once for both back ends. Both C and CUDA.
#pragma once
#include "pixel/cast.h"
#include "pixel/lab.h"
#include "pixel/rank.h"

#define IS_ACROSS_ZERO(remainder, divisor)                                                         \
  (((remainder) != 0) & (((remainder) < 0) != ((divisor) < 0)))

// A GPU's division takes a slow path for the whole warp at any zero, and images are full of them.
SHARED f32 quotient_f32(f32 a, f32 b) {
#ifdef __CUDACC__
  bool has_zero = (a == 0) | (b == 0);
  f32 dividend = has_zero ? 1 : a, divisor = has_zero ? 1 : b;
  asm("" : "+f"(dividend), "+f"(divisor)); // Or the compiler divides first, and then chooses.
  f32 quotient = dividend / divisor;
  f32 factor = b != b ? b : copysign(b == 0 ? f32_from_bits(0x7F800000) : 1, b);
  return has_zero ? a * factor : quotient;
#else
  return a / b;
#endif
}
SHARED f64 quotient_f64(f64 a, f64 b) { return a / b; }

// While the quotient is a whole number that F holds, the remainder needs no slow fmod. The division
// may have been rounded up to the next one.
#define DEFINE_MOD(F, ...)                                                                         \
  SHARED bool has_quick_mod_##F(F a, F b) {                                                        \
    F quotient = floor(a / b), rest = fma(-quotient, b, a);                                        \
    return (fabs(quotient) < (F)(sizeof(F) == 4 ? 0x1p22 : 0x1p51)) & (rest == rest);              \
  }                                                                                                \
  SHARED F quick_mod_##F(F a, F b) {                                                               \
    F quotient = floor(a / b), rest = fma(-quotient, b, a), mended = fma(1 - quotient, b, a);      \
    return IS_ACROSS_ZERO(rest, b) ? mended : rest + 0;                                            \
  }                                                                                                \
  SHARED F floored_mod_##F(F a, F b) {                                                             \
    if (has_quick_mod_##F(a, b))                                                                   \
      return quick_mod_##F(a, b);                                                                  \
    F rest = fmod(a, b);                                                                           \
    return IS_ACROSS_ZERO(rest, b) ? rest + b : rest + 0;                                          \
  }
FLOAT_TYPES(DEFINE_MOD, )

// From an angle in -turn / 2..turn / 2 to one from 0 up to, but not including, a whole turn.
#define POSITIVE_ANGLE(angle, turn)                                                                \
  ((angle) < 0 ? ((angle) + (turn) < (turn) ? (angle) + (turn) : 0) : (angle))

// The CUDA compiler would narrow this to 16 bits, which takes twice the instructions.
#ifdef __CUDACC__
#define EXCESS(U, a, b) (sizeof(U) < 4 ? __viaddmax_s32(a, -(i32)(b), 0) : (U)MAX(a, b) - (U)(b))
#else
#define EXCESS(U, a, b) ((U)MAX(a, b) - (U)(b))
#endif

// X(name, operands, types of T, result, expression). The operands a, b and c all have type T; U is
// UNSIGNED(T). `bit` operands use the formulas of u8.
// clang-format off
#define FORMULAS(X) EXACT_FORMULAS(X) LIBRARY_FORMULAS(X)

// These may differ between devices, by up to 4 units in the last place.
#define LIBRARY_FORMULAS(X) \
  X(pow,          2, FLOAT_TYPES,   T,   pow((f64)a, (f64)b)) \
  X(quick_pow,    2, FLOAT_TYPES,   T,   pow(a, b)) \
  X(exp,          1, FLOAT_TYPES,   T,   exp(a)) \
  X(log,          1, FLOAT_TYPES,   T,   log(a)) \
  X(sin,          1, FLOAT_TYPES,   T,   sin(a)) \
  X(cos,          1, FLOAT_TYPES,   T,   cos(a)) \
  X(atan2,        2, FLOAT_TYPES,   T,   atan2(a + 0, b + 0))

#define EXACT_FORMULAS(X) \
  X(add,          2, FLOAT_TYPES,   T,   a + b) \
  X(subtract,     2, FLOAT_TYPES,   T,   a - b) \
  X(multiply,     2, FLOAT_TYPES,   T,   a * b) \
  X(divide,       2, FLOAT_TYPES,   T,   FOR_FLOAT(T, quotient, a, b)) \
  X(mod,          2, FLOAT_TYPES,   T,   FOR_FLOAT(T, floored_mod, a, b)) \
  X(negate,       1, FLOAT_TYPES,   T,   -a) \
  X(abs,          1, FLOAT_TYPES,   T,   fabs(a)) \
  X(sqrt,         1, FLOAT_TYPES,   T,   sqrt(a)) \
  X(half_power,   1, FLOAT_TYPES,   T,   a - a == 0 ? sqrt(a + 0) : fabs(a)) \
  X(floor,        1, FLOAT_TYPES,   T,   floor(a)) \
  X(ceil,         1, FLOAT_TYPES,   T,   ceil(a)) \
  X(round,        1, FLOAT_TYPES,   T,   rint(a)) \
  X(squared_norm, 2, FLOAT_TYPES,   T,   a * a + b * b) \
  X(norm,         2, FLOAT_TYPES,   T,   sqrt(a * a + b * b)) \
  X(within_turn,  2, FLOAT_TYPES,   T,   POSITIVE_ANGLE(a, b)) \
  X(finite,       1, FLOAT_TYPES,   T,   a - a == 0 ? a : a - a) \
  X(gray,         3, NUMBER_TYPES,  T,   GRAY(T, a, b, c)) \
  X(cb_of,        2, COLOUR_TYPES,  T,   CHROMA(T, a, b, 1 / 1.772)) \
  X(cr_of,        2, COLOUR_TYPES,  T,   CHROMA(T, a, b, 1 / 1.402)) \
  X(red_of,       3, COLOUR_TYPES,  T,   PRIMARY(T, a, b, 0, c, 1.402)) \
  X(green_of,     3, COLOUR_TYPES,  T,   PRIMARY(T, a, b, -0.114 * 1.772 / 0.587, c, -0.299 * 1.402 / 0.587)) \
  X(blue_of,      3, COLOUR_TYPES,  T,   PRIMARY(T, a, b, 1.772, c, 0)) \
  X(hue,          3, COLOUR_TYPES,  T,   FOR_COLOUR(T, hue, a, b, c)) \
  X(saturation,   3, COLOUR_TYPES,  T,   FOR_COLOUR(T, saturation, a, b, c)) \
  X(value,        3, COLOUR_TYPES,  T,   FOR_COLOUR(T, value, a, b, c)) \
  X(red_of_hsv,   3, COLOUR_TYPES,  T,   HSV_PRIMARY(T, a, b, c, 5)) \
  X(green_of_hsv, 3, COLOUR_TYPES,  T,   HSV_PRIMARY(T, a, b, c, 3)) \
  X(blue_of_hsv,  3, COLOUR_TYPES,  T,   HSV_PRIMARY(T, a, b, c, 1)) \
  X(wrapping_add, 2, INTEGER_TYPES, T,   (u32)a + (u32)b) \
  X(minimum,      2, NUMBER_TYPES,  T,   LESSER(T, a, b)) \
  X(maximum,      2, NUMBER_TYPES,  T,   GREATER(T, a, b)) \
  X(absdiff,      2, NUMBER_TYPES,  U,   a > b ? (U)a - (U)b : (U)b - (U)a + 0) \
  X(excess,       2, INTEGER_TYPES, U,   EXCESS(U, a, b)) \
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
  X(popcount,     1, NUMBER_TYPES,  u8,  count_bits(BITS_OF(a)) + count_bits((u64)BITS_OF(a) >> 32)) \
  LAB_FORMULAS(X, , FLOAT_TYPES, T, false) \
  LAB_FORMULAS(X, byte_, ONLY_F32, u8, true)
// clang-format on
