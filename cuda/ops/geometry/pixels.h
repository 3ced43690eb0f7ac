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

// The layout of a Patch, as in kernels/geometry/patch.cuh.
typedef struct PatchSize {
  int in_flight; // A thread's reads at a time.
  int pitch, bytes;
} PatchSize;

// For that many pixels. All 0 if they take too much room, or are large enough to be read directly.
static inline PatchSize patch_size(Shape shape, i64 width, i64 height, int threads) {
  enum { WIDEST_CELL = 8, PIECE_BYTES = 16, MOST_PIECES = 128, MOST_BYTES = 40 << 10 };
  int cell = (shape.channels == 3 ? 4 : shape.channels) * type_size(shape.type);
  if (shape.channels > 4 || cell > WIDEST_CELL)
    return (PatchSize){0};
  int piece = PIECE_BYTES / cell;
  // An odd count spreads the rows over the banks.
  i64 pieces = (CEIL_DIV(width, piece) + 1) | 1, pitch = pieces * piece * cell;
  if (pieces > MOST_PIECES || pitch * height > MOST_BYTES)
    return (PatchSize){0};
  // Each further round of reads costs the block a wait for memory.
  int reads = (int)CEIL_DIV(pieces * height, threads), rounds = CEIL_DIV(reads, cell > 4 ? 8 : 16);
  return (PatchSize){ROUND_UP(CEIL_DIV(reads, rounds), 4), (int)pitch, (int)(pitch * height)};
}
