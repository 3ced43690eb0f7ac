// Which of a histogram's bins a sample falls in. Both C and CUDA.
#pragma once
#include "pixel/sample.h"

// BY_VALUE: a bin for each value of an 8-bit type.
typedef enum Binning { BY_SCALE, BY_SHIFT, BY_VALUE } Binning;

typedef struct Bins {
  f64 low, high, half_low, scale;
  int count;
  // Where the bins of a small integer type are 2^shift values wide, else -1.
  int shift;
} Bins;

// Both give `count` or more for a sample that is not counted.
SHARED u32 shifted_bin(Bins bins, int low, int sample) {
  u32 offset = sample - low, span = bins.count << bins.shift;
  return (offset - (offset == span)) >> bins.shift;
}

// Halves, because the width of the range may overflow.
SHARED u32 scaled_bin(Bins bins, f64 sample) {
  bool inside = (sample >= bins.low) & (sample <= bins.high);
  int bin = (int)(inside ? (sample * 0.5 - bins.half_low) * bins.scale : 0);
  return inside ? MIN(bin, bins.count - 1) : bins.count;
}
