#include "ops/stereo/belief.h"

#include "base/error.h"
#include "ops/stereo/search.h"

enum { ALIGNMENT = 256 };

typedef struct Pyramid {
  Level levels[MAX_LEVELS + 1]; // The one after the top is empty.
  int count;
  u8 *memory;
  i64 used;
} Pyramid;

static void *take(Pyramid *pyramid, i64 bytes) {
  i64 offset = pyramid->used;
  pyramid->used += ROUND_UP(bytes, ALIGNMENT);
  return pyramid->memory ? pyramid->memory + offset : NULL;
}

// `all` is the number of places in `bp`, and 0 in `csbp`.
static void lay_out(Pyramid *pyramid, Shape image, int all) {
  pyramid->used = 0;
  for (int i = 0; i < pyramid->count; i++) {
    int places = all ? all : MIN(FEWEST_CANDIDATES << i, MOST_CANDIDATES);
    Shape shape = {CEIL_DIV(image.width, 1 << i), CEIL_DIV(image.height, 1 << i), places, TYPE_u8};
    i64 pitch = (i64)shape.width * places, bytes = pitch * shape.height;
    Level *level = &pyramid->levels[i];
    level->number = i;
    level->costs = (Plane){shape, take(pyramid, bytes), pitch};
    level->candidates = all ? NULL : take(pyramid, bytes * (i64)sizeof(u16));
    level->inboxes[BLACK] = take(pyramid, 2 * bytes);
    level->inboxes[WHITE] = i == 0 ? level->inboxes[BLACK] : take(pyramid, 2 * bytes);
  }
}

// In one block, so that a refusal names all that is needed.
static bool build(Pyramid *pyramid, Task *task, int all) {
  if ((i64)task->shape.width * MAX(all, FEWEST_CANDIDATES) > MAX_EXTENT)
    return fail("the views are too wide: a row may have at most %d costs", MAX_EXTENT);
  lay_out(pyramid, task->shape, all);
  pyramid->memory = task_scratch(task, pyramid->used);
  lay_out(pyramid, task->shape, all);
  return pyramid->memory;
}

static Propagation state_at(const Task *task, const Pyramid *pyramid, int level) {
  int p2 = int_parameter(task, "p2");
  return (Propagation){.task = task,
                       .level = pyramid->levels[level],
                       .parent = pyramid->levels[level + 1],
                       .features = task->inputs[0].plane,
                       .winners = task->out,
                       .search = search_of(task),
                       .p1 = MIN(int_parameter(task, "p1"), p2),
                       .p2 = p2};
}

// On the finest level white decides as it last sends, and black once it has heard that.
static bool iterate(Propagation state, Step sweep) {
  int sends = 2 * int_parameter(state.task, "iterations");
  bool finest = state.level.number == 0;
  for (int turn = 0; turn < sends + finest; turn++) {
    state.colour = turn % 2;
    state.inherits = turn == 0 && !state.level.candidates;
    state.sends = turn < sends;
    state.decides = finest && turn >= sends - 1;
    if (!sweep(&state))
      return false;
  }
  return true;
}

bool propagate_all(Task *task, FillCosts fill, Step shrink, Step sweep) {
  Pyramid pyramid = {.count = int_parameter(task, "levels")};
  bool done = build(&pyramid, task, ROUND_UP(search_of(task).count, PLACES_STEP)) &&
              fill(task, pyramid.levels[0].costs);
  for (int level = 0; done && level < pyramid.count - 1; level++) {
    Propagation state = state_at(task, &pyramid, level);
    done = shrink(&state);
  }
  for (int level = pyramid.count - 1; done && level >= 0; level--)
    done = iterate(state_at(task, &pyramid, level), sweep);
  return done;
}

bool propagate_few(Task *task, Step narrow, Step sweep) {
  Pyramid pyramid = {.count = int_parameter(task, "levels")};
  bool done = build(&pyramid, task, 0);
  for (int level = pyramid.count - 1; done && level >= 0; level--) {
    Propagation state = state_at(task, &pyramid, level);
    done = narrow(&state) && iterate(state, sweep);
  }
  return done;
}
