#pragma once
#include "graph/operation.h"
#include "pixel/stereo/reproject.h"

static inline Projection projection_of(const Task *task) {
  const double *values = parameter_list(task, "matrix").values;
  Projection matrix;
  for (int i = 0; i < 16; i++)
    matrix.rows[i / 4][i % 4] = (f32)values[i];
  return matrix;
}
