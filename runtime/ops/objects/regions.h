// What the tasks on regions ask for, on both back ends.
#pragma once
#include "graph/operation.h"
#include "pixel/objects/regions.h"

static inline Pass last_pass(const Task *task) {
  return task->input_count == 1          ? PASS_SHAPES
         : int_parameter(task, "floats") ? PASS_FLOATS
                                         : PASS_INTEGERS;
}

static inline Sieve sieve_of(const Task *task) {
  return (Sieve){(u64)parameter(task, "min_area"), int_parameter(task, "clear_border")};
}
