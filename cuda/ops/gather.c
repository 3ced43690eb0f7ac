#include "ops/gather.h"
#include "cuda/launch.h"

enum { RUN = 4 };

static bool gather(Task *task) {
  ChannelSource on_host[MAX_CHANNELS];
  gather_sources(task, on_host);
  const ChannelSource *sources =
      gpu_copy_of(task, on_host, task->shape.channels * (i64)sizeof *on_host);
  return sources && launch(&(Launch){
                        .file = "gather.cu",
                        .kernel = "gather",
                        .constants = {{"TYPE", type_unsigned(task->shape.type)}, {"RUN", RUN}},
                        .grid = cover(CEIL_DIV(row_samples(task->shape), RUN), task->shape.height),
                        .arguments = {&task->out, &sources},
                    });
}

CUDA_SCHEDULE(gather, gather);
