// Sampling an image at any position. Both C and CUDA.
#pragma once
#include "pixel/cast.h"
#include "pixel/real.h"
#include "pixel/source.h"

typedef enum Mapping { MAPPING_AFFINE, MAPPING_PROJECTIVE, MAPPING_MAPS } Mapping;

typedef struct Warp {
  f64 matrix[9]; // From the result to the source.
  Border border;
  u64 fill; // The bits of a constant border's value; else of 0, for positions that are not finite.
} Warp;

// Positions are rounded to this many binary places, so that a nearly whole one is whole.
enum { PLACES = 20 };

// A position, times 2^PLACES. NaN and anything past 2^31 come out past that too.
SHARED i64 fixed_point(f64 position, bool nearest) {
  const f64 magic = ROUNDER_F64 / (1 << PLACES);
  return (i64)(BITS_OF(position + magic) - BITS_OF(magic) + (nearest ? 1 << (PLACES - 1) : 0));
}

SHARED f32 fraction_of(i64 fixed) {
  return f32_from_bits(BITS_OF(8.0F) | ((u32)fixed & ((1 << PLACES) - 1))) - 8.0F;
}

// Row 0, 1 or 2 of the matrix times (x, y, 1).
SHARED f64 transformed(const f64 *matrix, i64 row, f64 x, f64 y) {
  return fma(matrix[3 * row], x, fma(matrix[3 * row + 1], y, matrix[3 * row + 2]));
}

// The column or row `step` past a position, or -1 where the fill applies.
SHARED int neighbour(Border border, i64 fixed, int step, int size) {
  i64 whole = fixed >> PLACES;
  return whole <= -(1LL << 31) || whole >= 1LL << 31 ? -1 : border_map(border, whole + step, size);
}

// From a to b, which are reals made from Ts. A float with no weight must not bring in its NaN.
#define BLEND(T, a, b, part)                                                                       \
  (IS_FLOAT(T) && ((part) == 0 || (a) == (b)) ? (a)                                                \
   : IS_FLOAT(T)                              ? fma(part, b, (1 - (part)) * (a))                   \
                                              : fma(part, (b) - (a), a))
