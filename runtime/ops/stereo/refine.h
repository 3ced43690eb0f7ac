#pragma once
#include "graph/operation.h"
#include "pixel/stereo/refine.h"

// A bell that ends at the square root of 8 times sigma has the Gaussian's curve at its top.
static inline f32 falloff_for(double sigma) { return (f32)MIN(1 / (8 * sigma * sigma), 1); }

static inline Refinement refinement_of(const Task *task) {
  int radius = int_parameter(task, "radius");
  return (Refinement){task->inputs[0].plane, task->inputs[1].plane, radius,
                      falloff_for(parameter(task, "sigma")), falloff_for(radius + 1)};
}
