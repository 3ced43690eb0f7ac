#include "ops/stereo/census.h"
#include "cuda/launch.h"

enum { TILE_WIDTH = 64, TILE_HEIGHT = 16, RUN = 4 };

static bool census(Task *task) {
  Census census = census_of(task);
  int columns = CEIL_DIV(task->shape.width, TILE_WIDTH);
  return launch(&(Launch){
      .file = "stereo/census.cu",
      .kernel = "census",
      .constants = {{"WIDTH", census.width},
                    {"HEIGHT", census.height},
                    {"SYMMETRIC", census.symmetric},
                    {"TILE_WIDTH", TILE_WIDTH},
                    {"TILE_HEIGHT", TILE_HEIGHT},
                    {"RUN", RUN}},
      .grid = {{columns * CEIL_DIV(task->shape.height, TILE_HEIGHT), 1, 1},
               {TILE_WIDTH / RUN, TILE_HEIGHT, 1}},
      .arguments = {&task->out, &columns},
      .reads = {&task->inputs[0].program},
  });
}

CUDA_SCHEDULE(census, census);
