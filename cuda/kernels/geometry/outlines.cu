// A block for each side.
#include "pixel/geometry/outlines.h"

KERNEL outlines(Plane out, const f64 *boxes, f64 thickness) {
  Rectangle box = side_of(boxes + blockIdx.x / 4 * 4, blockIdx.x % 4, thickness, out.shape);
  if (box.left >= box.right)
    return;
  int first = box.left / 32, words = CEIL_DIV(box.right, 32) - first;
  int columns = MIN(words, blockDim.x), step = blockDim.x / columns, row = threadIdx.x / columns;
  for (int y = box.top + row; y < box.bottom && row < step; y += step)
    for (int word = first + threadIdx.x % columns; word < first + words; word += columns)
      atomicOr(ROW(u32, out, y) + word, covered_bits(box, word));
}
