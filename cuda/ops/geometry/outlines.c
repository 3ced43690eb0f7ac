#include "cuda/launch.h"

static bool outlines(Task *task) {
  Parameter list = parameter_list(task, "boxes");
  f64 thickness = parameter(task, "thickness");
  const double *values = gpu_copy_of(task, list.values, list.count * (i64)sizeof *values);
  return values && gpu_fill(task->out.data, 0, shape_bytes(task->shape)) &&
         launch(&(Launch){
             .file = "geometry/outlines.cu",
             .kernel = "outlines",
             .grid = {{list.count, 1, 1}, {64, 1, 1}},
             .arguments = {&task->out, &values, &thickness},
         });
}

CUDA_SCHEDULE(outlines, outlines);
