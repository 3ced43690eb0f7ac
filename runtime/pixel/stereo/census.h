// The census transform. Both C and CUDA.
#pragma once
#include "pixel/plane.h"

typedef struct Census {
  int width, height; // Both odd.
  bool symmetric;
} Census;

// A bit is set where cell `lesser` is less than cell `greater`. Cells count in raster order.
typedef struct Comparison {
  int lesser, greater;
} Comparison;

FOLDED int census_bits(Census census) {
  return (census.width * census.height - 1) / (census.symmetric ? 2 : 1);
}

FOLDED Comparison census_comparison(Census census, int index) {
  int centre = census.width * census.height / 2;
  Comparison comparison = {index + (index >= centre),
                           census.symmetric ? 2 * centre - index : centre};
  return comparison;
}
