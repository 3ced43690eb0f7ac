// Which of a histogram's bins a sample falls in. Both C and CUDA.
#pragma once
#include "pixel/plane.h"

// BY_TOP_BITS: the bins cover a small integer type exactly, so that no sample falls outside.
typedef enum Binning { BY_SCALE, BY_SHIFT, BY_TOP_BITS } Binning;

typedef struct Bins {
  f64 low, high, half_low, scale;
  int count;
  Binning binning;
  int shift; // Unless BY_SCALE, a bin is 2^shift values wide.
} Bins;

// Those of each channel. Only a narrow image's can differ, and then only BY_SCALE.
typedef struct ChannelBins {
  Bins of[NARROW_CHANNELS];
} ChannelBins;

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
