#include "ops/stereo/paths.h"
#include "cuda/launch.h"
#include "cuda/ops/stereo/cost_volume.h"
#include "ops/stereo/search.h"

enum { WARP = 32, WIDEST_ACCESS = 16, ALIGNMENT = 256 };

static int lane_costs(int count) {
  int costs = 4;
  while (costs * WARP < count)
    costs *= 2;
  return costs;
}

static int segment_steps(int lane) { return MAX(64 / lane, 4); }

static bool is_wide(const Paths *paths) { return 2 * paths->p2 > 0xFF; }

static i64 checkpoint_bytes(const Paths *paths, int family) {
  int lane = lane_costs(paths->count);
  Shape shape = paths->costs.shape;
  i64 segments = 2 * CEIL_DIV(line_length(shape, family), 2LL * segment_steps(lane));
  i64 each = (i64)ROUND_UP(paths->count, lane) * (1 + is_wide(paths));
  return ROUND_UP(line_count(shape, family) * segments * each, ALIGNMENT);
}

static bool follow_paths(Task *task, const Paths *paths, u8 *volumes, u8 *checkpoints, i64 share) {
  int lane = lane_costs(paths->count), others = paths->families - 1;
  Shape shape = paths->costs.shape;
  Search search = search_of(task);
  Launch first = {
      .file = "stereo/paths.cu",
      .kernel = "follow_others",
      .constants = {{"LANE_COSTS", lane},
                    {"STEPS", segment_steps(lane)},
                    {"PADDED", paths->count != WARP * lane},
                    {"WIDE", is_wide(paths)},
                    {"OTHERS", others},
                    {"BLOCKS", 1},
                    {"LAST_BLOCKS", 1},
                    {"WINNERS", paths->features.data != NULL}},
      .grid = {.blocks.x = shape.height + (others > 1 ? 2U * shape.width : 0),
               .threads.x = 2 * WARP},
      .arguments = {paths, (void *)&volumes, (void *)&checkpoints, &share},
  };
  Launch last = first;
  last.kernel = "follow_last";
  last.grid.blocks.x = others ? shape.width : shape.height;
  last.arguments[3] = &search, last.arguments[4] = &task->out;
  return (!others || launch(&first)) && launch(&last);
}

static bool pad_channels(Plane in, Plane out) {
  return launch(&(Launch){.file = "stereo/pad_channels.cu",
                          .kernel = "pad_channels",
                          .grid = cover(row_samples(out.shape) / 4, out.shape.height),
                          .arguments = {&in, &out}});
}

// Of both operations. The kernels want each pixel's costs to be whole lanes' shares.
static bool aggregate(Task *task) {
  Paths paths = paths_of(task);
  Plane given = paths.costs;
  Shape *shape = &paths.costs.shape;
  int lane = lane_costs(paths.count), others = paths.families - 1;
  shape->channels = ROUND_UP(paths.count, given.data ? lane : MAX(lane, WIDEST_ACCESS));
  i64 most = (i64)MIN(lane, WIDEST_ACCESS) << 32;
  bool own_costs = !given.data || shape->channels != paths.count;
  if ((i64)shape->width * shape->channels > MAX_EXTENT)
    return fail("%d pixels of %d disparities are too many for a row", shape->width, paths.count);

  i64 volume = shape_bytes(*shape), volumes = volume * others * (1 + is_wide(&paths));
  i64 share = MAX(checkpoint_bytes(&paths, TO_LEFT), checkpoint_bytes(&paths, ABOVE));
  i64 checkpoints = share * MAX(others, 1);
  // In one piece, so that a refusal names the whole need.
  u8 *memory = task_scratch(task, checkpoints + volumes + (own_costs ? volume : 0));
  if (!memory)
    return false;
  if (volume > most)
    return fail("the costs take %s, and the limit is %s", bytes_text((double)volume).text,
                bytes_text((double)most).text);
  if (own_costs) {
    paths.costs = plane_at(memory + checkpoints + volumes, *shape);
    if (!(given.data ? pad_channels(given, paths.costs) : gpu_fill_costs(task, paths.costs)))
      return false;
  }
  return follow_paths(task, &paths, memory + checkpoints, memory, share);
}

CUDA_SCHEDULE(aggregate, aggregate);
CUDA_SCHEDULE(sgm, aggregate);
