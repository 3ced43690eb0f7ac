// The steps between sRGB and CIE Lab, under D65. Both C and CUDA.
//
// As in colour.h, every device gives the same bits. With `bytes` the two ends are on the scales of
// u8, and the curves are only as good as those need: to a fiftieth of a level.
#pragma once
#include "pixel/colour.h"

#define WHITE_X 0.950456
#define WHITE_Z 1.088754
#define WEIGHED(F, a, a_weight, b, b_weight, c, c_weight)                                          \
  fma(a, (F)(a_weight), fma(b, (F)(b_weight), (c) * (F)(c_weight)))

// Minimax fits: of the sRGB curve from level 11 on, and of its inverse from the light's 4th root.
SHARED f32 light_of_level(f32 a) {
  f32 high = fma(fma(8.06833184e-14F, a, -7.23534415e-11F), a, 4.01129518e-08F);
  return fma(fma(fma(high, a, 8.00398244e-06F), a, 1.27608753e-04F), a, 9.27097508e-04F);
}
SHARED f32 level_of_root(f32 a) {
  f32 high = fma(fma(20.739322F, a, -85.553647F), a, 286.28476F);
  return fma(fma(high, a, 50.014183F), a, -16.475868F);
}

#define DEFINE_LAB(F, ...)                                                                         \
  /* a ^ (-1 / n) for n from 3 to 5, by Newton's steps from a guess on the exponent's bits. */     \
  SHARED F inverse_root_##F(F a, u32 n, bool bytes) {                                              \
    F root = f32_from_bits(0x3F7A3BEAU / n * (n + 1) - BITS_OF((f32)a) / n);                       \
    int steps = bytes ? 2 : sizeof(F) == 4 ? 3 : 5;                                                \
    UNROLLED for (int step = 0; step < steps; step++) {                                            \
      F square = root * root, others = n == 3 ? square : square * (n == 4 ? root : square);        \
      root *= fma(a * (F)(-1.0 / n) * root, others, (F)(1 + 1.0 / n));                             \
    }                                                                                              \
    return root;                                                                                   \
  }                                                                                                \
  SHARED F cube_root_##F(F a, bool bytes) {                                                        \
    F root = inverse_root_##F(a, 3, bytes);                                                        \
    return a * root * root;                                                                        \
  }                                                                                                \
  SHARED F from_srgb_##F(F a, bool bytes) {                                                        \
    if (bytes) {                                                                                   \
      F curved = light_of_level((f32)a);                                                           \
      return a < 11 ? a * (F)(1 / 12.92 / 255) : curved;                                           \
    }                                                                                              \
    a = CLAMP(a, 0, 1);                                                                            \
    F base = (a + (F)0.055) * (F)(1 / 1.055), root = base * inverse_root_##F(base, 5, false);      \
    return a <= (F)0.04045 ? a * (F)(1 / 12.92) : root * root * root;                              \
  }                                                                                                \
  /* Bytes are clamped by their cast. */                                                           \
  SHARED F to_srgb_##F(F a, bool bytes) {                                                          \
    if (bytes) {                                                                                   \
      F root = inverse_root_##F(a, 4, true),                                                       \
        curved = level_of_root((f32)(a * root * (root * root)));                                   \
      return a <= (F)0.0031308 ? a * (F)(12.92 * 255) : curved;                                    \
    }                                                                                              \
    F root = cube_root_##F(a, false), curved = (F)1.055 * root * sqrt(sqrt(root)) - (F)0.055;      \
    return a >= 1 ? 1 : a <= (F)0.0031308 ? MAX(a, 0) * (F)12.92 : curved;                         \
  }                                                                                                \
  SHARED F to_lightness_##F(F a, bool bytes) {                                                     \
    F root = cube_root_##F(a, bytes), straight = fma(a, (F)(841.0 / 108), (F)(4.0 / 29));          \
    return a > (F)(216.0 / 24389) ? root : straight;                                               \
  }                                                                                                \
  /* The X, Y or Z that has this L, and this a or b, which counts `weight` times. */               \
  SHARED F from_lightness_##F(F l, F opponent, F weight, bool bytes) {                             \
    F a = fma(l, (F)(1 / (bytes ? 2.55 * 116 : 116.0)), (F)(16.0 / 116));                          \
    a = weight == 0 ? a : fma(bytes ? opponent - 128 : opponent, weight, a);                       \
    F cube = a * a * a, straight = fma(a, (F)(108.0 / 841), (F)(-432.0 / 24389));                  \
    return a > (F)(6.0 / 29) ? cube : straight;                                                    \
  }
FLOAT_TYPES(DEFINE_LAB, )

#define LIGHTNESS(T, bytes, white, red, green, blue)                                               \
  FOR_FLOAT(T, to_lightness,                                                                       \
            WEIGHED(T, a, (red) / (white), b, (green) / (white), c, (blue) / (white)), bytes)
#define SRGB(T, bytes, x, y, z)                                                                    \
  FOR_FLOAT(T, to_srgb, WEIGHED(T, a, (x)*WHITE_X, b, y, c, (z)*WHITE_Z), bytes)

// For formulas.h. In the order of the way there and the way back, where each step takes the results
// of the one before. R is the type at either end.
// clang-format off
#define LAB_FORMULAS(X, p, TYPES, R, bytes) \
  X(p##from_srgb,    1, TYPES, T, FOR_FLOAT(T, from_srgb, a, bytes)) \
  X(p##x_of_rgb,     3, TYPES, T, LIGHTNESS(T, bytes, WHITE_X, 0.412453, 0.357580, 0.180423)) \
  X(p##y_of_rgb,     3, TYPES, T, LIGHTNESS(T, bytes, 1, 0.212671, 0.715160, 0.072169)) \
  X(p##z_of_rgb,     3, TYPES, T, LIGHTNESS(T, bytes, WHITE_Z, 0.019334, 0.119193, 0.950227)) \
  X(p##l_of_y,       1, TYPES, R, CAST(R, T, fma(a, (T)(bytes ? 116 * 2.55 : 116), (T)(bytes ? -16 * 2.55 : -16)))) \
  X(p##a_of_xy,      2, TYPES, R, CAST(R, T, fma(a - b, (T)500, (T)(bytes ? 128 : 0)))) \
  X(p##b_of_yz,      2, TYPES, R, CAST(R, T, fma(a - b, (T)200, (T)(bytes ? 128 : 0)))) \
  X(p##x_of_lab,     2, TYPES, T, FOR_FLOAT(T, from_lightness, a, b, (T)0.002, bytes)) \
  X(p##y_of_lab,     1, TYPES, T, FOR_FLOAT(T, from_lightness, a, 0, 0, bytes)) \
  X(p##z_of_lab,     2, TYPES, T, FOR_FLOAT(T, from_lightness, a, b, (T)-0.005, bytes)) \
  X(p##red_of_xyz,   3, TYPES, R, CAST(R, T, SRGB(T, bytes, 3.2404813432, -1.5371515163, -0.4985363262))) \
  X(p##green_of_xyz, 3, TYPES, R, CAST(R, T, SRGB(T, bytes, -0.9692549500, 1.8759900015, 0.0415559266))) \
  X(p##blue_of_xyz,  3, TYPES, R, CAST(R, T, SRGB(T, bytes, 0.0556466391, -0.2040413384, 1.0573110696)))
// clang-format on
