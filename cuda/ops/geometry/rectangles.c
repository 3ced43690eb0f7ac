#include "cuda/launch.h"

static bool rectangles(Task *task) {
  Parameter list = parameter_list(task, "rectangles");
  const double *values = gpu_copy_of(task, list.values, list.count * (i64)sizeof *values);
  return values && gpu_fill(task->out.data, 0, shape_bytes(task->shape)) &&
         launch(&(Launch){
             .file = "geometry/rectangles.cu",
             .kernel = "rectangles",
             .grid = {{list.count / 4, 1, 1}, {128, 1, 1}},
             .arguments = {&task->out, &values},
         });
}

CUDA_SCHEDULE(rectangles, rectangles);
