// The size of a convolution. Both C and CUDA.
#pragma once
#include "pixel/real.h"

// For convolve_tile. lua/gpuimg/filters/linear.lua keeps within it.
enum { MAX_TILE_WEIGHTS = 256 };

typedef struct Taps {
  int width, height; // Of the matrix,
  int down;          // and of the column that follows it, or 0.
} Taps;

// How many more rows are read than written.
SHARED int extra_rows(Taps taps) { return taps.height - 1 + MAX(taps.down - 1, 0); }
