#include "cuda/launch.h"
#include "pixel/objects/words.h"

static bool link_similar(Task *task) {
  f32 range = (f32)parameter(task, "range");
  return launch(&(Launch){
      .file = "objects/links.cu",
      .kernel = "link_similar",
      .grid = cover((i64)task->shape.width * WORD_PIXELS, task->shape.height),
      .arguments = {&task->inputs[0].plane, &task->out, &range},
  });
}

CUDA_SCHEDULE(link_similar, link_similar);
