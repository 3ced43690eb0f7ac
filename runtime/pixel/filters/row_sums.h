// The sums of `width` pixels along a row, without subtracting. Both C and CUDA.
//
// A table holds the sums of 1 pixel, then of 4, of 16 and so on. At each level a window takes as
// many entries as that digit of its width says.
#pragma once
#include "pixel/sample.h"

// For a window that still lacks `count` entries of the level.
SHARED bool is_last_level(int count) { return count < 8; }
SHARED int taps_at_level(int count) { return is_last_level(count) ? count : count % 4; }

// The next level's entry, where this one's are `step` samples long.
#define SUM_OF_FOUR(entry, step)                                                                   \
  (((entry)[0] + (entry)[step]) + ((entry)[2L * (step)] + (entry)[3L * (step)]))
