#include "cuda/launch.h"
#include "cuda/ops/stereo/cost_volume.h"
#include "ops/stereo/search.h"

enum { WARPS = 4, WARPS_PER_MULTIPROCESSOR = 16, ROWS_PER_RADIUS = 16 };

static bool match_blocks(Task *task) {
  Search search = search_of(task);
  int lane = lane_costs(search.count), pixels = 64 / lane,
      radius = int_parameter(task, "block") / 2;
  Shape shape = {task->shape.width, task->shape.height, ROUND_UP(search.count, MAX(lane, 16)),
                 TYPE_u8};
  if (!volume_fits(shape))
    return false;
  Plane costs = plane_at(task_scratch(task, shape_bytes(shape)), shape);

  // Long bands spend less on the rows above them, as long as there are enough to fill the GPU.
  int strips = CEIL_DIV(shape.width, WARPS * pixels);
  int bands = MAX(gpu.multiprocessors * WARPS_PER_MULTIPROCESSOR / WARPS / strips, 1);
  int rows = MIN(CEIL_DIV(shape.height, bands), ROWS_PER_RADIUS * (radius + 1));
  return costs.data && gpu_fill_costs(task, costs) &&
         launch(&(Launch){
             .file = "stereo/blocks.cu",
             .kernel = "match_blocks",
             .constants = {{"LANE_COSTS", lane}, {"PIXELS", pixels}, {"WARPS", WARPS}},
             .grid = {.blocks.x = strips * CEIL_DIV(shape.height, rows), .threads.x = 32 * WARPS},
             .arguments = {&costs, &search, &radius, &rows, &task->out},
         });
}

CUDA_SCHEDULE(match_blocks, match_blocks);
