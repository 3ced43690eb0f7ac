// From a pixel and its disparity to a point in space. Both C and CUDA.
#pragma once
#include "pixel/plane.h"

typedef struct Projection {
  f32 rows[4][4];
} Projection;

SHARED f32 row_product(const f32 *row, f32 x, f32 y, f32 disparity) {
  return row[0] * x + (row[1] * y + row[3]) + row[2] * disparity;
}

SHARED void reproject_pixel(f32 *point, const Projection *matrix, int x, int y, f32 disparity) {
  f32 weight = row_product(matrix->rows[3], (f32)x, (f32)y, disparity), doubt = 0, axes[3];
  UNROLLED
  for (int i = 0; i < 3; i++) {
    axes[i] = row_product(matrix->rows[i], (f32)x, (f32)y, disparity) / weight;
    doubt += axes[i] * 0; // NaN unless it is finite.
  }
  UNROLLED
  for (int i = 0; i < 3; i++)
    point[i] = axes[i] + doubt;
}
