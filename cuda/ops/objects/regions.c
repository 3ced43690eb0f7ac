#include "ops/objects/regions.h"
#include "cuda/launch.h"

enum { BATCH = 8, MOST_ROWS = 32, THREADS_PER_MULTIPROCESSOR = 2048, RUN = 4 };

static bool measure(Task *task, Pass pass) {
  const Input *labels = &task->inputs[0], *values = &task->inputs[task->input_count - 1];
  i64 threads = (i64)gpu.multiprocessors * THREADS_PER_MULTIPROCESSOR;
  i64 share = (i64)labels->shape.width * labels->shape.height / threads;
  int rows = CLAMP(share / BATCH * BATCH, BATCH, MOST_ROWS);
  return launch(&(Launch){
      .file = "objects/regions.cu",
      .kernel = "measure_regions",
      .constants = {{"PASS", pass}, {"BATCH", BATCH}},
      .grid = cover(labels->shape.width, CEIL_DIV(labels->shape.height, rows)),
      .arguments = {&task->out, &labels->shape, &rows},
      .reads = {&labels->program, &values->program},
  });
}

static bool measure_regions(Task *task) {
  Pass pass = last_pass(task);
  return gpu_fill(task->out.data, 0, shape_bytes(task->shape)) &&
         (pass != PASS_FLOATS || measure(task, PASS_EXTREMES)) && measure(task, pass);
}

CUDA_SCHEDULE(measure_regions, measure_regions);

static bool sift_regions(Task *task) {
  Sieve sieve = sieve_of(task);
  return launch(&(Launch){
      .file = "objects/sift.cu",
      .kernel = "sift_regions",
      .constants = {{"RUN", RUN}},
      .grid = cover(CEIL_DIV(task->shape.width, RUN), task->shape.height),
      .arguments = {&task->inputs[0].plane, &task->inputs[1].plane, &task->out, &sieve},
  });
}

CUDA_SCHEDULE(sift_regions, sift_regions);
