// A block for each rectangle.
#include "pixel/geometry/rectangles.h"

KERNEL rectangles(Plane out, const double *list) {
  Rectangle box = rectangle_at(list + 4LL * blockIdx.x);
  int first = box.left / 32, words = CEIL_DIV(box.right, 32) - first;
  int columns = MIN(words, blockDim.x), step = blockDim.x / columns, row = threadIdx.x / columns;
  for (int y = box.top + row; y < box.bottom && row < step; y += step)
    for (int word = first + threadIdx.x % columns; word < first + words; word += columns)
      atomicOr(ROW(u32, out, y) + word, covered_bits(box, word));
}
