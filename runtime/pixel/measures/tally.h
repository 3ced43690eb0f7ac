// What a reduction gathers about one channel, and how parts of it combine. Both C and CUDA.
#pragma once
#include "pixel/rank.h"

// MEASURE_ON sums the samples as bits.
typedef enum Measure { MEASURE_EXTREMES, MEASURE_SUMS, MEASURE_SQUARES, MEASURE_ON } Measure;

// Under MEASURE_EXTREMES `first` is the least sample and `second` the greatest. Else they add up to
// the sum, which for integers is split so that both stay exact.
typedef struct Tally {
  f64 first, second, squares, count;
} Tally;

SHARED Tally tally_empty(Measure measure) {
  f64 infinity = f64_from_bits(0x7FFULL << 52);
  Tally extremes = {infinity, -infinity, 0, 0}, sums = {0, 0, 0, 0};
  return measure == MEASURE_EXTREMES ? extremes : sums;
}

SHARED Tally tally_of_integers(i64 sum, f64 squares, i64 count) {
  i64 rest = sum & 0x3FFFFF;
  Tally tally = {(f64)(sum - rest), (f64)rest, squares, (f64)count};
  return tally;
}

SHARED Tally tally_merge(Measure measure, Tally a, Tally b) {
  Tally extremes = {LESSER(f64, a.first, b.first), GREATER(f64, a.second, b.second), 0, 0};
  Tally sums = {a.first + b.first, a.second + b.second, a.squares + b.squares, a.count + b.count};
  return measure == MEASURE_EXTREMES ? extremes : sums;
}

// The ends of any type T from NUMBER_TYPES.
#define TOP(T) (IS_FLOAT(T) ? (T)f32_from_bits(0x7F800000) : (T)HIGHEST(T))
#define BOTTOM(T) (IS_FLOAT(T) ? (T)f32_from_bits(0xFF800000) : (T)LOWEST(T))
