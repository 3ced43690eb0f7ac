// Rectangles in a `bit` image. Both C and CUDA.
#pragma once
#include "pixel/plane.h"

typedef struct Rectangle {
  int left, top, right, bottom;
} Rectangle;

SHARED Rectangle rectangle_at(const double *values) {
  Rectangle box = {(int)values[0], (int)values[1], (int)values[2], (int)values[3]};
  return box;
}

// Of a word that the rectangle touches.
SHARED u32 covered_bits(Rectangle box, int word) {
  return ~0U << MAX(box.left - 32 * word, 0) & ~0U >> MAX(32 * word + 32 - box.right, 0);
}
