// What the schedules need for kernels that use kernels/tile.cuh.
#pragma once
#include "cuda/launch.h"
#include "pixel/extent.h"

// An input's program once more, without its borders. Its reads do not branch, so they overlap.
typedef struct Interior {
  Extent extent;
  Program program;
  Source sources[64];
} Interior;

void find_interior(Interior *interior, const Input *input);

static inline Grid one_block_per_tile(int columns, int rows, int threads) {
  return (Grid){{(unsigned)columns * rows, 1, 1}, {threads, 1, 1}};
}

// The samples of a type that one wide access moves.
static inline int vector_length(Type type) { return 16 / type_size(type); }
