#include "cuda/launch.h"

enum { BLOCK = 512 };

static Launch by_rows(const Task *task, const char *kernel) {
  return (Launch){.file = "stereo/clean_up.cu",
                  .kernel = kernel,
                  .constants = {{"BLOCK", BLOCK}},
                  .grid = {.blocks.x = task->shape.height, .threads.x = BLOCK},
                  .arguments = {&task->inputs[0].plane, &task->out}};
}

static bool check_winners(Task *task) {
  Plane claims = plane_at(NULL, task->shape);
  if (parameter(task, "lr_check") && !(claims.data = task_scratch(task, shape_bytes(task->shape))))
    return false;
  int lowest = int_parameter(task, "min_disparity");
  Launch check = by_rows(task, "check_winners");
  check.arguments[2] = &claims, check.arguments[3] = &lowest;
  return launch(&check);
}

CUDA_SCHEDULE(check_winners, check_winners);

static bool fill_rows(Task *task) {
  Launch fill = by_rows(task, "fill_rows");
  return launch(&fill);
}

CUDA_SCHEDULE(fill_rows, fill_rows);
