// An input's shape, and the part of it that can be read without thought of borders. Both C and
// CUDA.
#pragma once
#include "pixel/plane.h"

typedef struct Extent {
  Shape shape;
  int left, top, right, bottom; // In samples and rows; the last two are excluded.
} Extent;
