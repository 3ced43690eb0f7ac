#pragma once
#include "graph/operation.h"
#include "pixel/stereo/census.h"

static inline Census census_of(const Task *task) {
  return (Census){int_parameter(task, "width"), int_parameter(task, "height"),
                  parameter(task, "symmetric") != 0};
}
