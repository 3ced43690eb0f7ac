#include "ops/stereo/belief.h"
#include "cuda/launch.h"
#include "cuda/ops/stereo/cost_volume.h"

enum { WARP = 32, BLOCK = 256 };

static Grid over_nodes(const Level *level, int lanes) {
  return cover((i64)level->costs.shape.width * lanes, level->costs.shape.height);
}

static Grid over_one_colour(const Level *level, int lanes) {
  return cover((i64)CEIL_DIV(level->costs.shape.width, 2) * lanes, level->costs.shape.height);
}

static bool run_bp(const char *kernel, const Propagation *state, const Level *level,
                   Grid (*over)(const Level *, int)) {
  int count = state->search.count, run = count > 16 * WARP ? 32 : 16, lanes = 1;
  while (lanes * run < count)
    lanes *= 2;
  return launch(&(Launch){
      .file = "stereo/bp.cu",
      .kernel = kernel,
      .constants =
          {{"LANES", lanes}, {"RUN", run}, {"FILLED", lanes * run == count}, {"BLOCK", BLOCK}},
      .grid = over(level, lanes),
      .arguments = {state},
  });
}

static bool shrink(const Propagation *state) {
  return run_bp("shrink", state, &state->parent, over_nodes);
}

static bool sweep_all(const Propagation *state) {
  return run_bp("sweep", state, &state->level, over_one_colour);
}

static bool bp(Task *task) { return propagate_all(task, gpu_fill_costs, shrink, sweep_all); }

CUDA_SCHEDULE(bp, bp);

static bool run_csbp(const char *kernel, const Propagation *state, int lanes,
                     Grid (*over)(const Level *, int), int shared) {
  return launch(&(Launch){
      .file = "stereo/csbp.cu",
      .kernel = kernel,
      .constants = {{"LANES", lanes}},
      .grid = over(&state->level, lanes),
      .shared = shared,
      .arguments = {state},
  });
}

static bool narrow(const Propagation *state) {
  int pool = pool_size(state);
  return state->parent.candidates ? run_csbp("narrow", state, pool, over_nodes, 0)
                                  : run_csbp("narrow_all", state, WARP, over_nodes,
                                             BLOCK / WARP * pool * (int)sizeof(u32));
}

static bool sweep_few(const Propagation *state) {
  return run_csbp("sweep", state, state->level.costs.shape.channels, over_one_colour, 0);
}

static bool csbp(Task *task) { return propagate_few(task, narrow, sweep_few); }

CUDA_SCHEDULE(csbp, csbp);
