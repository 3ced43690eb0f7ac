// Choices for the kernels that use kernels/geometry/pixels.cuh.
#pragma once
#include "cuda/ops/tile.h"

static inline int position_bytes(Shape shape) {
  return (shape.channels > NARROW_CHANNELS ? 1 : shape.channels) * type_size(shape.type);
}

// Whether a pixel on its own would take several short reads.
static inline bool reads_in_pairs(Shape shape) {
  int bytes = position_bytes(shape);
  return bytes > 2 && bytes % 4;
}

// The most rows, up to `rows`, that keep a tile of results small.
static inline int tile_rows(Shape shape, int columns, int rows) {
  while (rows > 4 && rows * columns * position_bytes(shape) > 16 << 10)
    rows /= 2;
  return rows;
}
