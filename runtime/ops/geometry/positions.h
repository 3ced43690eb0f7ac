// On the CPU, where in its source a warp samples a part of a row.
#pragma once
#include "pixel/geometry/warp.h"

enum { CHUNK = 256 }; // The most pixels in a part.

// Whole parts, INT_MIN for one that is not finite or far away, and fractions.
typedef struct Positions {
  int whole[2][CHUNK];
  f32 parts[2][CHUNK];
} Positions;

// For `count` pixels from (x, y) on.
void positions_by_matrix(Positions *at, const Warp *warp, Mapping mapping, bool nearest, int x,
                         int y, int count);

// One axis, from f32s or f64s.
void positions_from_map(Positions *at, int axis, const void *map, Type type, bool nearest,
                        int count);
