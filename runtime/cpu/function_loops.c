// The transcendental functions of f32, within 3 units in the last place. glibc's vector versions
// are slower, by over ten times for samples that images are full of: the logarithm of 0, an
// exponential that overflows, the sine of a 16-bit number.
//
// The polynomials are minimax fits of the relative error. The remainder is here for its rare path.
#include "base/avx2.h"
#include "base/common.h"
#include "cpu/loops.h"
#include "pixel/cast.h"

static const f32 LN_2 = (f32)M_LN2, LN_2_REST = (f32)(M_LN2 - (f32)M_LN2);
static const f32 HALF_PI[] = {0x1.921FB4p0F, 0x1.4442Dp-24F, 0x1.846988p-48F}; // Their sum.
static const f32 LARGEST_ANGLE = 0x1p19F;

// Given a ?: here, gcc compiles what follows once for each side.
SHARED f32 either(bool first, f32 a, f32 b) {
  return f32_from_bits((BITS_OF(a) & -(u32)first) | (BITS_OF(b) & ((u32)first - 1)));
}

// terms[0] + terms[1] x + terms[2] x^2 and so on.
SHARED f32 polynomial(f32 x, const f32 *terms, int count) {
  f32 sum = terms[count - 1];
  UNROLLED for (int i = count - 2; i >= 0; i--) sum = fma(sum, x, terms[i]);
  return sum;
}
#define POLYNOMIAL(x, ...) polynomial(x, (f32[]){__VA_ARGS__}, COUNT_OF(((f32[]){__VA_ARGS__})))

// e^rest 2^n, for a rest within ln(2) / 2 of 0. Each half of the power of two is a normal number.
SHARED f32 scaled_exp(f32 rest, i32 n) {
  f32 near_one =
      POLYNOMIAL(rest, 1, 1, 0.49999994F, 0.16666521F, 0.041668262F, 0.008368672F, 0.0013820967F);
  u32 half = n >> 1;
  return near_one * f32_from_bits((half + 127) << 23) * f32_from_bits((n - half + 127) << 23);
}

// At -176 the powers of two are 0, which spares the processor its slow underflow.
SHARED f32 exp_of(f32 a) {
  a = either(a < -104, -176, either(a > 89, 89, a));
  f32 rounded = fma(a, (f32)M_LOG2E, ROUNDER), n = rounded - ROUNDER;
  return scaled_exp(fma(n, -LN_2_REST, fma(n, -LN_2, a)),
                    (i32)(BITS_OF(rounded) - BITS_OF(ROUNDER)));
}

// A positive number as (1 + fraction) 2^exponent, with the first factor within sqrt(2) of 1.
typedef struct Factors {
  f32 fraction;
  i32 exponent;
} Factors;

SHARED Factors factors_of(f32 a) {
  bool subnormal = a < 0x1p-126F;
  u32 bits = BITS_OF(either(subnormal, a * 0x1p23F, a));
  i32 exponent = (i32)(bits - BITS_OF((f32)M_SQRT1_2)) >> 23;
  return (Factors){f32_from_bits(bits - ((u32)exponent << 23)) - 1, exponent - (-subnormal & 23)};
}

SHARED f32 log_of(f32 a) {
  Factors factors = factors_of(a);
  f32 f = factors.fraction;
  f32 curve = POLYNOMIAL(f, -0.4999999F, 0.33333948F, -0.25001782F, 0.19962151F, -0.16570109F,
                         0.14916925F, -0.1430936F, 0.087394305F);
  f32 result = fma((f32)factors.exponent, LN_2, fma(f * f, curve, f));
  return either(a > 0, either(a < INFINITY, result, a), either(a == 0, -INFINITY, NAN));
}

// For a finite `a` that is not negative, and a `b` that is not whole. The logarithm needs more bits
// than one f32 has, so it is high + low, from the series of atanh(ratio).
SHARED f32 pow_of(f32 a, f32 b) {
  const f64 SCALE = 2 * M_LOG2E;
  Factors factors = factors_of(a);
  f32 f = factors.fraction, whole = (f32)factors.exponent, inverse = 1 / (f + 2);
  f32 ratio = f * inverse, square = ratio * ratio;
  f32 missed = fma(-ratio, f, fma(ratio, -2.0F, f)) * inverse;
  f32 curve = ratio * POLYNOMIAL(square, 0.33333333F, 0.20000167F, 0.1426867F, 0.11790795F);
  f32 high = fma(ratio, (f32)SCALE, whole), low = fma(ratio, (f32)SCALE, whole - high);
  low = fma(fma(square, curve + missed, missed), (f32)SCALE,
            fma(ratio, (f32)(SCALE - (f32)SCALE), low));
  f32 rough = b * either(a == 0, -INFINITY, high + low), rounded = rough + ROUNDER;
  f32 result = scaled_exp(fma(b, low, fma(b, high, ROUNDER - rounded)) * LN_2,
                          (i32)(BITS_OF(rounded) - BITS_OF(ROUNDER)));
  return either(rough > 129, INFINITY, either(rough < -151, 0, result)) + (a - a);
}

// The sine of `a` plus some quarter turns, for an angle up to LARGEST_ANGLE.
SHARED f32 sin_of(f32 a, u32 quarters) {
  f32 rounded = fma(a, (f32)M_2_PI, ROUNDER), n = rounded - ROUNDER;
  f32 rest = fma(n, -HALF_PI[2], fma(n, -HALF_PI[1], fma(n, -HALF_PI[0], a))), square = rest * rest;
  f32 sine = rest * POLYNOMIAL(square, 1, -0.1666665F, 0.008331838F, -0.00019473334F);
  f32 cosine = POLYNOMIAL(square, 1, -0.5F, 0.041666638F, -0.0013886951F, 2.4392226e-5F);
  quarters += BITS_OF(rounded);
  return f32_from_bits(BITS_OF(quarters & 1 ? cosine : sine) ^ (quarters & 2) << 30);
}

// For a finite y. A zero counts as positive.
SHARED f32 atan2_of(f32 y, f32 x) {
  i32 up = (i32)BITS_OF(fabs(y)), across = (i32)BITS_OF(fabs(x)), run = MAX(up, across);
  f32 slope = f32_from_bits(MIN(up, across)) / either(run, f32_from_bits(run), 1),
      square = slope * slope;
  f32 curve = POLYNOMIAL(square, -0.33333153F, 0.19993769F, -0.14211024F, 0.10665893F,
                         -0.075519934F, 0.043209426F, -0.01636652F, 0.0029203598F);
  f32 angle = fma(slope * square, curve, slope);
  angle = either(up > across, (f32)M_PI_2 - angle, angle);
  return copysign(either(x < 0, (f32)M_PI - angle, angle), y + 0);
}

// X(formula, operands, expression, when that will not do, what then will)
#define FUNCTIONS(X)                                                                               \
  X(mod, 2, quick_mod_f32(a, b), !has_quick_mod_f32(a, b), floored_mod_f32(a, b))                  \
  X(exp, 1, exp_of(a), false, 0)                                                                   \
  X(log, 1, log_of(a), false, 0)                                                                   \
  X(quick_pow, 2, pow_of(a, b), (a < 0) | (a == INFINITY) | (b == rint(b)), pow(a, b))             \
  X(sin, 1, sin_of(a, 0), fabs(a) > LARGEST_ANGLE, sin(a))                                         \
  X(cos, 1, sin_of(a, 1), fabs(a) > LARGEST_ANGLE, cos(a))                                         \
  X(atan2, 2, atan2_of(a, b), fabs(a) == INFINITY, atan2(a, b))

#define SAMPLES_AT(i, operands)                                                                    \
  __attribute__((unused)) f32 a = ((const f32 *)as)[i],                                            \
                              b = (operands) > 1 ? ((const f32 *)bs)[i] : 0
#define DEFINE_LOOP(name, operands, expression, is_rare, rare_expression)                          \
  VECTORISED static void name##_loop(void *restrict out, const void *as, const void *bs,           \
                                     const void *cs, i64 samples) {                                \
    (void)cs;                                                                                      \
    int any_rare = 0;                                                                              \
    for (i64 i = 0; i < samples; i++) {                                                            \
      SAMPLES_AT(i, operands);                                                                     \
      ((f32 *)out)[i] = (expression), any_rare |= -(is_rare);                                      \
    }                                                                                              \
    for (i64 i = 0; any_rare && i < samples; i++) {                                                \
      SAMPLES_AT(i, operands);                                                                     \
      if (is_rare)                                                                                 \
        ((f32 *)out)[i] = (rare_expression);                                                       \
    }                                                                                              \
  }
FUNCTIONS(DEFINE_LOOP)

Loop function_loop(Formula formula) {
#define LIST_LOOP(name, ...) [FORMULA_##name] = name##_loop,
  static const Loop loops[FORMULA_COUNT] = {FUNCTIONS(LIST_LOOP)};
  return IF_AVX2(loops[formula]); // Older processors have no fused multiply-add.
}
