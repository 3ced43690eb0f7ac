// The operation `resize`. Parameters: the Methods `across` and `down`. The result has any type, to
// which the sums are cast. Bits arrive as bytes. lua/gpuimg/geometry.lua sees to it that a pixel's
// span across is short, and that a wide image keeps its width.
#pragma once
#include "graph/operation.h"
#include "pixel/geometry/resize.h"

static inline Scale scale_across(const Task *task) {
  return (Scale){int_parameter(task, "across"), task->inputs[0].shape.width, task->shape.width};
}

static inline Scale scale_down(const Task *task) {
  return (Scale){int_parameter(task, "down"), task->inputs[0].shape.height, task->shape.height};
}

// On the CPU: `count` pixels, each the mean of two in each of two rows.
void halve(Type type, void *out, const void *upper, const void *lower, int count, int channels);
