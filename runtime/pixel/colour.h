// The formulas behind gray and convert, apart from Lab. Both C and CUDA.
//
// They use only operations that IEEE 754 defines exactly, so they vectorise and give the same bits
// on every device.
#pragma once
#include "pixel/cast.h"

#define FIXED_GRAY(Wide, r, g, b)                                                                  \
  ((9798 * (Wide)(r) + 19235 * (Wide)(g) + 3735 * (Wide)(b) + 16384) >> 15)

// A CPU multiplies 16 bits twice as fast as 32, so it takes the weights a byte at a time.
SHARED int gray_u8(u8 r, u8 g, u8 b) {
#ifdef __CUDACC__
  return FIXED_GRAY(i32, r, g, b);
#else
  u16 upper = 38 * r + 75 * g + 14 * b + 64, lower = 70 * r + 35 * g + 151 * b;
  return (u16)(upper + (lower >> 8)) >> 7;
#endif
}

#define GRAY(T, r, g, b)                                                                           \
  (IS_FLOAT(T)         ? (T)((T)0.299 * (r) + (T)0.587 * (g) + (T)0.114 * (b))                     \
   : HIGHEST(T) == 255 ? (T)gray_u8((u8)(r), (u8)(g), (u8)(b))                                     \
   : sizeof(T) < 4     ? (T)FIXED_GRAY(i32, r, g, b)                                               \
                       : (T)FIXED_GRAY(i64, r, g, b))

SHARED int saturated_u8(i16 a) {
  a = MAX(a, 0);
  a = MIN(a, 255);
  return a;
}

// a * weight, rounded if T is u8.
#define SCALED(T, a, weight) SCALED_SUM(T, a, weight, 0, 0)
#define FIXED_PRODUCT(a, weight) ((i16)(a) * (i16)((weight)*16384 + ((weight) < 0 ? -0.5 : 0.5)))
#define SCALED_SUM(T, a, a_weight, b, b_weight)                                                    \
  (IS_FLOAT(T) ? (a) * (T)(a_weight) + (b) * (T)(b_weight)                                         \
               : (FIXED_PRODUCT(a, a_weight) + FIXED_PRODUCT(b, b_weight) + 8192) >> 14)
#define NO_CHROMA(T) (IS_FLOAT(T) ? (T)0.5 : 128)
#define SATURATED(T, a) (IS_FLOAT(T) ? (a) : saturated_u8((i16)(a)))
#define CHROMA(T, primary, luma, weight)                                                           \
  SATURATED(T, SCALED(T, (primary) - (luma), weight) + NO_CHROMA(T))
#define PRIMARY(T, luma, a, a_weight, b, b_weight)                                                 \
  SATURATED(T, (luma) + SCALED_SUM(T, (a)-NO_CHROMA(T), a_weight, (b)-NO_CHROMA(T), b_weight))

// The hue of a colour whose greatest primary is `top`, in sixths of a turn, times `chroma`.
// Choosing among values that are all ready needs no branch.
#define DEFINE_HUE(N)                                                                              \
  SHARED N hue_numerator_##N(N r, N g, N b, N top, N chroma) {                                     \
    N of_red = g - b, of_green = b - r + 2 * chroma, of_blue = r - g + 4 * chroma;                 \
    N of_others = top == g ? of_green : of_blue;                                                   \
    return top == r ? of_red : of_others;                                                          \
  }
DEFINE_HUE(i16)
DEFINE_HUE(f32)
DEFINE_HUE(f64)

// 4096 * numerator / divisor, rounded, for a divisor up to 255. No such quotient is near enough to
// a tie for the GPU's approximate division to round it the other way.
SHARED int fixed_ratio(int numerator, u8 divisor) {
#ifdef __CUDACC__
  f32 ratio = __fdividef(4096.0F * numerator, small_to_f32(divisor));
#else
  f32 ratio = 4096.0F * (f32)numerator / (f32)divisor;
#endif
  return (int)(BITS_OF(ratio + 8388608.0F) & 0x1FFFFF);
}

// These two equal OpenCV's. Where they divide by 0 they also multiply by 0.
SHARED int hue_u8(u8 r, u8 g, u8 b) {
  u8 top = MAX(MAX(r, g), b), chroma = top - MIN(MIN(r, g), b);
  int hue = (hue_numerator_i16(r, g, b, top, chroma) * fixed_ratio(30, chroma) + 2048) >> 12;
  return hue < 0 ? hue + 180 : hue;
}

SHARED int saturation_u8(u8 r, u8 g, u8 b) {
  u8 top = MAX(MAX(r, g), b), chroma = top - MIN(MIN(r, g), b);
  return (chroma * fixed_ratio(255, top) + 2048) >> 12;
}

SHARED int value_u8(u8 r, u8 g, u8 b) { return MAX(MAX(r, g), b); }

#define NAN_UNLESS_FINITE(r, g, b) ((r)*0 * (g) * (b))

#define DEFINE_COLOUR(F, ...)                                                                      \
  SHARED F hue_##F(F r, F g, F b) {                                                                \
    F top = MAX(r, g), bottom = MIN(r, g);                                                         \
    top = MAX(top, b), bottom = MIN(bottom, b);                                                    \
    F chroma = top - bottom, hue = hue_numerator_##F(r, g, b, top, chroma) * 60 / chroma;          \
    hue += hue < 0 ? 360 : 0;                                                                      \
    return (((chroma == 0) | (hue >= 360)) ? 0 : hue) + NAN_UNLESS_FINITE(r, g, b);                \
  }                                                                                                \
  SHARED F saturation_##F(F r, F g, F b) {                                                         \
    F top = MAX(r, g), bottom = MIN(r, g);                                                         \
    top = MAX(top, b), bottom = MIN(bottom, b);                                                    \
    F saturation = (top - bottom) / top;                                                           \
    return (top == 0 ? 0 : saturation) + NAN_UNLESS_FINITE(r, g, b);                               \
  }                                                                                                \
  SHARED F value_##F(F r, F g, F b) {                                                              \
    F top = MAX(r, g), either = g + b;                                                             \
    top = MAX(top, b);                                                                             \
    return ((g != g) | (b != b)) ? either : top;                                                   \
  }                                                                                                \
  /* The primary that is weakest at 2 sixths of a turn. */                                         \
  SHARED F primary_##F(F sixths, F saturation, F value) {                                          \
    sixths -= 6 * floor(sixths * (F)(1.0 / 6));                                                    \
    F weakness = 2 - fabs(sixths - 2);                                                             \
    return value - value * saturation * CLAMP(weakness, 0, 1);                                     \
  }
FLOAT_TYPES(DEFINE_COLOUR, )

// Calls the version of a function for T, which is u8 or a float.
#define FOR_FLOAT(T, name, ...)                                                                    \
  (sizeof(T) == 4 ? (T)name##_f32(__VA_ARGS__) : (T)name##_f64(__VA_ARGS__))
#define FOR_COLOUR(T, name, ...)                                                                   \
  (IS_FLOAT(T) ? FOR_FLOAT(T, name, __VA_ARGS__) : (T)name##_u8(__VA_ARGS__))
#define HSV_PRIMARY(T, h, s, v, sixths)                                                            \
  (IS_FLOAT(T) ? FOR_FLOAT(T, primary, (h) * (T)(1.0 / 60) + (sixths), s, v)                       \
               : (T)CAST(u8, f32,                                                                  \
                         primary_f32(small_to_f32(h) * (f32)(1.0 / 30) + (sixths),                 \
                                     small_to_f32(s) * (f32)(1.0 / 255), small_to_f32(v))))
#define ONLY_F32(X, ...) X(f32, __VA_ARGS__)
#define COLOUR_TYPES(X, ...) X(u8, __VA_ARGS__) FLOAT_TYPES(X, __VA_ARGS__)
