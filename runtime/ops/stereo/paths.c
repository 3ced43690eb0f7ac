// Semi-global aggregation on the CPU. A family at a time adds its paths to a volume of sums.
#include "ops/stereo/paths.h"

#include "ops/stereo/costs.h"
#include "ops/stereo/search.h"
#include <string.h>

// Lines go in groups: their steps overlap in the processor, and the way back finds them in cache.
enum { ROW_GROUP = 4, COLUMN_GROUP = 16, VECTOR = 16, MARGIN = 32, OUT_OF_RANGE = 0x7F };

typedef struct Pass {
  Paths paths;
  Plane sums;
  int family;
} Pass;

// One pixel of one path.
typedef struct Step {
  const u16 *from;
  const u8 *costs;
  u16 least, p1, p2;
  u16 kept; // The bits of the sums so far: none at first.
} Step;

// Of `count` disparities from `first`, of which `done` are in the sums already. Returns their least
// path cost.
SHARED u16 advance_part(u16 *restrict to, u16 *restrict sums, Step step, i64 first, int count,
                        i16 done) {
  u16 jump = step.least + step.p2, least = 0xFFFF;
  const u16 *from = step.from + first;
  const u8 *costs = step.costs + first;
  to += first, sums += first;
#pragma GCC unroll 1
  for (int d = 0; d < count; d++) {
    u16 near = MIN(from[d - 1], from[d + 1]) + step.p1, stay = MIN(from[d], jump);
    u16 best = MIN(near, stay), cost = best - step.least + costs[d], sum = sums[d];
    to[d] = cost;
    sums[d] = done && (i16)d < done ? sum : (u16)((sum & step.kept) + cost);
    least = MIN(least, cost);
  }
  return least;
}

// A last vector that overlaps the one before is much quicker than a remainder.
SHARED u16 advance(u16 *to, u16 *sums, Step step, int count) {
  int rest = count > VECTOR ? count % VECTOR : 0;
  u16 least = advance_part(to, sums, step, 0, count - rest, 0);
  u16 last =
      rest ? advance_part(to, sums, step, count - VECTOR, VECTOR, (i16)(VECTOR - rest)) : least;
  return MIN(least, last);
}

static i64 state_size(const Paths *paths) { return ROUND_UP(paths->count, MARGIN) + MARGIN; }

VECTORISED static void follow(const Pass *pass, u16 *states, int first, int lines, bool forward) {
  const Paths *paths = &pass->paths;
  Shape shape = paths->costs.shape;
  int family = pass->family, length = line_length(shape, family), count = paths->count;
  u16 least[COLUMN_GROUP] = {0}, behind[COLUMN_GROUP] = {0};
  u16 kept = forward && family == paths->families - 1 ? 0 : 0xFFFF;
  i64 size = state_size(paths);
  Line group[COLUMN_GROUP];
  for (int i = 0; i < lines; i++)
    group[i] = line_of(shape, family, first + i);
  for (int step = 0; step < length; step++)
    for (int i = 0; i < lines; i++) {
      Point point = point_on(&group[i], forward ? step : length - 1 - step);
      u32 edges = paths->features.data ? left_edges(paths->features, point.y)[point.x] : 0;
      u16 penalty = is_linked(&group[i], point) ? jump_penalty(paths, family, edges) : 0;
      i64 offset = (i64)point.x * count;
      Step next = {.from = states + (2 * i + 1 - step % 2) * size,
                   .costs = ROW(u8, paths->costs, point.y) + offset,
                   .least = least[i],
                   .p1 = paths->p1,
                   .p2 = forward ? penalty : behind[i],
                   .kept = kept};
      least[i] = advance(states + (2 * i + step % 2) * size, ROW(u16, pass->sums, point.y) + offset,
                         next, count);
      behind[i] = penalty;
    }
}

static void family_band(Band *band) {
  const Pass *pass = band->context;
  int group = pass->family == TO_LEFT ? ROW_GROUP : COLUMN_GROUP;
  i64 bytes = (MARGIN + 2 * state_size(&pass->paths) * group) * (i64)sizeof(u16);
  u16 *states = memset(band_scratch(band, bytes), OUT_OF_RANGE, bytes);
  for (int first = band->first; first < band->end; first += group) {
    int lines = MIN(group, band->end - first);
    follow(pass, states + MARGIN, first, lines, true);
    follow(pass, states + MARGIN, first, lines, false);
    for (int y = first; pass->paths.features.data && pass->family == TO_LEFT && y < first + lines;
         y++)
      choose_winners(ROW(Winner, band->task->out, y), search_of(band->task),
                     ROW(u16, pass->sums, y), pass->sums.shape.width);
  }
}

// Rows come last, and give the winners if there are features.
static bool sum_paths(Task *task, Paths paths, Plane sums) {
  for (Pass pass = {paths, sums, paths.families - 1}; pass.family >= 0; pass.family--)
    if (!run_in_bands(task, line_count(sums.shape, pass.family),
                      (i64)line_length(sums.shape, pass.family) * paths.count, 1, family_band,
                      &pass))
      return false;
  return true;
}

static bool aggregate(Task *task) { return sum_paths(task, paths_of(task), task->out); }

OPERATION(aggregate, .run_on_cpu = aggregate);

static bool sgm(Task *task) {
  Paths paths = paths_of(task);
  Shape wider = paths.costs.shape;
  wider.type = TYPE_u16;
  // In one piece, so that a refusal names the whole need.
  u8 *memory = task_scratch(task, shape_bytes(wider) + shape_bytes(paths.costs.shape));
  if (!memory)
    return false;
  paths.costs.data = memory + shape_bytes(wider);
  return fill_coarse_costs(task, paths.costs) && sum_paths(task, paths, plane_at(memory, wider));
}

// From features to winners.
OPERATION(sgm, .run_on_cpu = sgm);
