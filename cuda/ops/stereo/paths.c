#include "ops/stereo/paths.h"
#include "cuda/launch.h"
#include "cuda/ops/stereo/cost_volume.h"
#include "ops/stereo/search.h"

enum { WARP = 32, PIECE = 16, ALIGNMENT = 256 };

static bool is_coarse(const Paths *paths) { return paths->features.data; }
static bool is_wide(const Paths *paths) { return 2 * paths->p2 > 0xFF; }

// Half a warp to a path saves instructions, if the lines are enough to keep the GPU busy.
static int lanes_of(const Paths *paths) {
  return paths->count <= (paths->families == NEIGHBOURS ? 128 : 64) ? WARP / 2 : WARP;
}

static int share_of(const Paths *paths) {
  return lane_costs(paths->count * WARP / lanes_of(paths));
}

// As many as registers allow, or in the last family, shared memory.
static int segment_steps(const Paths *paths, bool last) {
  int excess_bytes = share_of(paths) << is_wide(paths);
  return MIN((last ? 64 : 128) / excess_bytes, 16);
}

static i64 line_total(const Paths *paths, bool last, int family) {
  int last_family = paths->families > 1 ? ABOVE : TO_LEFT;
  return (family == last_family) == last ? line_count(paths->costs.shape, family) : 0;
}

static i64 checkpoint_bytes(const Paths *paths, bool last) {
  i64 count = 0, steps = segment_steps(paths, last);
  for (int family = 0; family < paths->families; family++)
    count += line_total(paths, last, family) * 2 *
             CEIL_DIV(line_length(paths->costs.shape, family), 2 * steps);
  i64 each = (i64)ROUND_UP(paths->count, share_of(paths)) << is_wide(paths);
  return ROUND_UP(count * each, ALIGNMENT);
}

static bool follow(Task *task, const Paths *paths, bool last, u8 *volumes, u8 *checkpoints) {
  i64 lines = 0;
  for (int family = 0; family < paths->families; family++)
    lines += line_total(paths, last, family);
  Search search = search_of(task);
  return !lines ||
         launch(&(Launch){
             .file = "stereo/paths.cu",
             .kernel = "follow_paths",
             .constants = {{"LANE_COSTS", share_of(paths)},
                           {"PADDED", paths->count != lanes_of(paths) * share_of(paths)},
                           {"COARSE", is_coarse(paths)},
                           {"WIDE", is_wide(paths)},
                           {"STEPS", segment_steps(paths, last)},
                           {"OTHERS", paths->families - 1},
                           {"LAST", last},
                           {"LANES", lanes_of(paths)},
                           {"RUN",
                            last && !is_coarse(paths) ? MIN(paths->count & -paths->count, 8) : 1}},
             .grid = {.blocks.x = lines, .threads.x = 2 * lanes_of(paths)},
             .arguments = {paths, (void *)&volumes, (void *)&checkpoints, &search, &task->out},
         });
}

static bool pad_channels(Plane in, Plane out) {
  return launch(&(Launch){.file = "stereo/pad_channels.cu",
                          .kernel = "pad_channels",
                          .constants = {{"RUN", PIECE}},
                          .grid = cover(row_samples(out.shape) / PIECE, out.shape.height),
                          .arguments = {&in, &out}});
}

// Of both operations. The kernel wants a pixel's costs to be whole pieces and whole lanes' shares.
static bool aggregate(Task *task) {
  Paths paths = paths_of(task);
  Plane given = paths.costs;
  Shape *shape = &paths.costs.shape;
  bool coarse = is_coarse(&paths);
  int multiple = MAX(share_of(&paths), PIECE << coarse);
  shape->channels = ROUND_UP(paths.count, multiple) >> coarse;
  if (!volume_fits(*shape))
    return false;
  bool own_costs = coarse || shape->channels != paths.count;
  i64 costs = shape_bytes(*shape),
      volumes = (paths.families - 1) * (costs << coarse << is_wide(&paths));
  i64 checkpoints = MAX(checkpoint_bytes(&paths, false), checkpoint_bytes(&paths, true));
  // In one piece, so that a refusal names the whole need.
  u8 *memory = task_scratch(task, checkpoints + volumes + (own_costs ? costs : 0));
  if (!memory)
    return false;
  if (costs / PIECE >= ~0U)
    return fail("the costs take %s, and must stay below 64 GiB", bytes_text((double)costs).text);
  if (own_costs) {
    paths.costs = plane_at(memory + checkpoints + volumes, *shape);
    if (!(coarse ? gpu_fill_coarse_costs(task, paths.costs) : pad_channels(given, paths.costs)))
      return false;
  }
  return follow(task, &paths, false, memory + checkpoints, memory) &&
         follow(task, &paths, true, memory + checkpoints, memory);
}

CUDA_SCHEDULE(aggregate, aggregate);
CUDA_SCHEDULE(sgm, aggregate);
