// The outlines of boxes in a `bit` image. Both C and CUDA.
#pragma once
#include "pixel/plane.h"

typedef struct Rectangle {
  int left, top, right, bottom;
} Rectangle;

// Side number `side`, 0 to 3, of the outline of x, y, width and height, cut to the image. It may be
// empty.
SHARED Rectangle side_of(const f64 *box, int side, f64 thickness, Shape shape) {
  f64 left = floor(box[0] + 0.5), right = floor(box[0] + 0.5 + box[2]);
  f64 top = floor(box[1] + 0.5), bottom = floor(box[1] + 0.5 + box[3]);
  f64 edges[] = {side == 0 ? MAX(right - thickness, left) : left,
                 side == 1 ? MAX(bottom - thickness, top) : top,
                 side == 2 ? MIN(left + thickness, right) : right,
                 side == 3 ? MIN(top + thickness, bottom) : bottom};
  Rectangle cut = {(int)CLAMP(edges[0], 0, shape.width), (int)CLAMP(edges[1], 0, shape.height),
                   (int)CLAMP(edges[2], 0, shape.width), (int)CLAMP(edges[3], 0, shape.height)};
  return cut;
}

// Of a word that the rectangle touches.
SHARED u32 covered_bits(Rectangle box, int word) {
  return ~0U << MAX(box.left - 32 * word, 0) & ~0U >> MAX(32 * word + 32 - box.right, 0);
}
