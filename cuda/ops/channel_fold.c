#include "cuda/launch.h"

enum { ACCESS_BYTES = 16, RUNS_PER_LANE = 2, WARP = 32, BLOCK = 256 };

static bool fold(Task *task, const char *kernel) {
  const Input *in = &task->inputs[0];
  int run = ACCESS_BYTES / type_size(in->shape.type), lanes = 1;
  while (lanes < WARP && lanes * run * RUNS_PER_LANE < in->shape.channels)
    lanes *= 2;
  i64 blocks = CEIL_DIV((i64)in->shape.width * in->shape.height * lanes, BLOCK);
  return launch(&(Launch){
      .file = "channel_fold.cu",
      .kernel = kernel,
      .constants = {{"RUN", run}, {"LANES", lanes}},
      .grid = {.blocks.x = blocks, .threads.x = BLOCK},
      .arguments = {&task->out},
      .reads = {&in->program},
      .unaligned = in->shape.channels % run != 0,
  });
}

static bool channel_sum(Task *task) { return fold(task, "channel_sum"); }
static bool channel_argmin(Task *task) { return fold(task, "channel_argmin"); }
static bool channel_argmax(Task *task) { return fold(task, "channel_argmax"); }

CUDA_SCHEDULE(channel_sum, channel_sum);
CUDA_SCHEDULE(channel_argmin, channel_argmin);
CUDA_SCHEDULE(channel_argmax, channel_argmax);
