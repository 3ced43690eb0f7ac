#include "cuda/launch.h"
#include "pixel/stereo/signature.h"

enum { TILE = 256, BLOCK = 256, ACCESS_BYTES = 16 };

static bool hamming_cost(Task *task) {
  const Plane *left = &task->inputs[0].plane, *right = &task->inputs[1].plane;
  int count = task->shape.channels, lowest = int_parameter(task, "min_disparity");
  int columns = CEIL_DIV(task->shape.width, TILE);
  return launch(&(Launch){
      .file = "stereo/hamming_cost.cu",
      .kernel = "hamming_cost",
      .constants = {{"BITS", signature_bits(left->shape)},
                    {"RUN", MIN(count & -count, ACCESS_BYTES)},
                    {"TILE", TILE}},
      .grid = {.blocks.x = columns * task->shape.height, .threads.x = BLOCK},
      .arguments = {&task->out, left, right, &lowest, &columns},
  });
}

CUDA_SCHEDULE(hamming_cost, hamming_cost);
