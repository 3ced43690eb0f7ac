#pragma once
#include "graph/operation.h"
#include "pixel/stereo/paths.h"

// Of `aggregate`, whose input is the costs, or of `sgm`, whose input is features. There the costs
// are still without memory.
static inline Paths paths_of(const Task *task) {
  Plane in = task->inputs[0].plane;
  Paths paths = {.costs = in,
                 .count = in.shape.channels,
                 .families = int_parameter(task, "paths") / 2,
                 .p1 = int_parameter(task, "p1"),
                 .p2 = int_parameter(task, "p2")};
  if (in.shape.type != TYPE_u8) {
    paths.features = in;
    paths.count = int_parameter(task, "disparities");
    paths.costs =
        plane_at(NULL, (Shape){task->shape.width, task->shape.height, paths.count, TYPE_u8});
  }
  return paths;
}
