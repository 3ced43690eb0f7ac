#include "cuda/ops/stereo/cost_volume.h"

#include "cuda/launch.h"
#include "pixel/stereo/cost.h"
#include "pixel/stereo/signature.h"

enum { TILE = 256, BLOCK = 256, FEW_RUNS = 3, ACCESS_BYTES = 16 };
enum { STAGING = 16 << 10, STAGED_RUN = 4, MOST_STAGED_BITS = 128 };

static bool cost_volume(const Task *task, Plane out, Plane left, Plane right, int bits,
                        bool coarse) {
  int count = out.shape.channels << coarse, lowest = int_parameter(task, "min_disparity");
  // Larger pixels leave no room for staging, and take longer to compare than to store.
  int staging = count % ACCESS_BYTES && bits <= MOST_STAGED_BITS ? STAGING : 0;
  int run = staging ? STAGED_RUN : MIN(count & -count, ACCESS_BYTES), runs = CEIL_DIV(count, run);
  // With few runs, threads that took many pixels would be few, and their stores far apart.
  bool few = runs <= FEW_RUNS, small = bits <= 64;
  int pixels = few ? 2 : small ? 8 : 4, most = few && small ? 4 * TILE : TILE;
  int tile = staging ? MIN(most, staging / count / ACCESS_BYTES * ACCESS_BYTES) : most;
  int columns = CEIL_DIV(out.shape.width, tile);
  return launch(&(Launch){
      .file = "stereo/cost_volume.cu",
      .kernel = "cost_volume",
      .constants = {{"BITS", bits},
                    {"COARSE", coarse},
                    {"RUN", run},
                    {"PIXELS", pixels},
                    {"STAGING", staging},
                    {"TILE", most}},
      .grid = {.blocks.x = columns * out.shape.height, .threads.x = BLOCK},
      .arguments = {&out, &left, &right, &lowest, &tile, &columns},
  });
}

static bool hamming_cost(Task *task) {
  Plane left = task->inputs[0].plane;
  return cost_volume(task, task->out, left, task->inputs[1].plane, signature_bits(left.shape),
                     false);
}

CUDA_SCHEDULE(hamming_cost, hamming_cost);

static bool matching_costs(const Task *task, Plane volume, bool coarse) {
  Plane left = task->inputs[0].plane, right = left;
  right.data = (u8 *)right_features(left, 0);
  return cost_volume(task, volume, left, right, 0, coarse);
}

bool gpu_fill_costs(const Task *task, Plane volume) { return matching_costs(task, volume, false); }

bool gpu_fill_coarse_costs(const Task *task, Plane volume) {
  return matching_costs(task, volume, true);
}
