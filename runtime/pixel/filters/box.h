// The mean of a box, from its sum, which for integers is exact. Both C and CUDA.
#pragma once
#include "pixel/cast.h"
#include "pixel/source.h"

// The box of the result's pixel (x, y) starts at the input's (x + left, y). The border applies to
// the sums of columns, which is the same and much less work.
typedef struct Box {
  int left, width, height;
  Border border;
  i64 fill; // A column's sum beyond a constant border.
  i64 area;
  // With 32-bit sums, the rounded mean is lowest + (sum + bias) * multiplier >> (32 + shift).
  u32 bias, multiplier;
  int shift, lowest;
  f32 reciprocal;
} Box;

// How a 32-bit sum becomes a rounded mean; the cheapest that is exact for a box comes first.
typedef enum Division { BY_RECIPROCAL, WITHOUT_TIES, WITH_TIES } Division;

// Ties go to even. `lowest` is even too.
SHARED u32 rounded_mean(Box box, u32 sum, Division division) {
  if (division == BY_RECIPROCAL)
    return BITS_OF(fma((f32)(i32)sum, box.reciprocal, ROUNDER));
  u32 biased = sum + box.bias, mean = (u32)((u64)biased * box.multiplier >> 32) >> box.shift;
  return (division == WITH_TIES && mean * (u32)box.area == biased ? mean & ~1U : mean) + box.lowest;
}

// The same bits as a division gives (Brisebarre, Muller and Raina, 2004).
SHARED f32 real_mean(Box box, u32 sum) {
  f32 real = (f32)(i32)sum, mean = real * box.reciprocal;
  return fma(fma(-mean, (f32)(i32)box.area, real), box.reciprocal, mean);
}

// The mean of floats of type T, from their sum in f64. That leaves an f32 room for a second
// rounding.
#define FLOAT_MEAN(T, sum, count) (T)(sizeof(T) == 4 ? (sum) * (1 / (count)) : (sum) / (count))

// As an R, from a sum of type S.
#define MEAN(R, S, box, sum, division)                                                             \
  (sizeof(S) == 8   ? CAST(R, f64, (f64)(i64)(sum) / (f64)(box).area)                              \
   : sizeof(R) == 8 ? (R)(i32)(sum) / (R)(i32)(box).area                                           \
   : IS_FLOAT(R)    ? (R)real_mean(box, (u32)(sum))                                                \
                    : (R)rounded_mean(box, (u32)(sum), division))
