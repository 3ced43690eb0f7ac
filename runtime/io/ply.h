// Point clouds as binary PLY files.
#pragma once
#include "pixel/plane.h"

typedef struct Cloud {
  Plane points;  // Three channels of f32 or f64.
  Plane colours; // Three channels of u8, of the same size; or no data.
} Cloud;

// Leaves out the points that are not finite.
bool ply_save(const char *path, Cloud cloud);
