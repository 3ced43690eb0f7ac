#include "ops/stereo/belief.h"
#include "ops/stereo/costs.h"
#include <string.h>

enum { CHUNK = 1 << (MAX_LEVELS - 1) };

static const u8 SILENCE[MAX_CHANNELS];

// Calls function(..., places) with a constant, so that its short loops become single vectors.
#define WITH_PLACES(function, places, ...)                                                         \
  WITH_CONSTANT(function, places, 4, 8, 16, MOST_CANDIDATES, __VA_ARGS__)

SHARED void hear(const u8 **heard, const Level *level, int x, int y) {
  UNROLLED
  for (int side = 0; side < SIDES; side++) {
    const u8 *from = received(level, x, y, side);
    heard[side] = from ? from : SILENCE;
  }
}

// These two give places in the pool, the best first.
SHARED void sort_few(u16 *chosen, const u32 *ranks, int pool) {
  u32 orders[MOST_CANDIDATES];
  for (int i = 0; i < pool; i++)
    orders[i] = 0;
  for (int j = 0; j < pool; j++)
#pragma GCC unroll 1 // Unrolled, it would not vectorise.
    for (int i = 0; i < pool; i++)
      orders[i] += ranks[j] < ranks[i];
  for (int i = 0; i < pool; i++)
    chosen[orders[i]] = i;
}

SHARED void pick_from_many(u16 *chosen, int count, const u32 *ranks, int pool) {
  u32 floor = 0;
  for (int order = 0; order < count; order++) {
    u32 above = ~0U; // Ranks below the floor wrap round to the top.
    for (int i = 0; i < pool; i++)
      above = MIN(above, ranks[i] - floor);
    chosen[order] = rank_index(floor + above);
    floor += above + 1;
  }
}

// Gives a node the best of its pool, whose `indices` have these sums of matching costs.
SHARED void choose(const Propagation *state, int x, int y, const u16 *indices, const u32 *sums,
                   int pool) {
  const Level *level = &state->level;
  const u8 *heard[SIDES];
  hear(heard, &state->parent, x / 2, y / 2);
  u32 ranks[MAX_CHANNELS], least = ~0U;
  for (int i = 0; i < pool; i++) {
    u32 told = heard[0][i] + heard[1][i] + heard[2][i] + heard[3][i];
    ranks[i] = pool_rank(state->search, i, indices[i], sums[i] + told);
    least = MIN(least, indices[i] < state->search.count ? sums[i] : ~0U);
  }
  int places = level->costs.shape.channels;
  u16 chosen[MOST_CANDIDATES] = {0};
  if (pool <= MOST_CANDIDATES)
    sort_few(chosen, ranks, pool);
  else
    pick_from_many(chosen, places, ranks, pool);
  u16 *candidates = candidates_at(level, x, y);
  u8 *costs = costs_at(level, x, y);
  for (int i = 0; i < places; i++) {
    candidates[i] = indices[chosen[i]];
    costs[i] = coarse_cost(sums[chosen[i]], level->number ? least : 0);
  }
  for (int side = 0; (x + y) % 2 == BLACK && side < SIDES; side++) {
    u8 *first = (u8 *)received(level, x, y, side);
    for (int i = 0; first && i < places; i++)
      first[i] = heard[side][chosen[i]];
  }
}

VECTORISED static void narrow_all_band(Band *band) {
  const Propagation state = *(const Propagation *)band->context;
  Shape image = state.winners.shape;
  int shift = state.level.number, pool = pool_size(&state);
  CostRows rows = cost_rows_new(band, state.features, state.search.lowest, pool);
  u8 *costs = band_scratch(band, (i64)CHUNK * pool);
  i64 sums_bytes = (i64)(CHUNK >> shift) * pool * (i64)sizeof(u32);
  u32 *sums = band_scratch(band, sums_bytes);
  u16 indices[MAX_CHANNELS] = {0};
  for (int i = 0; i < pool; i++)
    indices[i] = i;
  for (int y = band->first; y < band->end; y++)
    for (int left = 0; left < image.width; left += CHUNK) {
      int pixels = MIN(CHUNK, image.width - left);
      memset(sums, 0, sums_bytes);
      for (int row = y << shift; row < MIN((y + 1) << shift, image.height); row++) {
        cost_row(&rows, costs, left, row, pixels);
        for (i64 x = 0; x < pixels; x++)
          for (int i = 0; i < pool; i++)
            sums[(x >> shift) * pool + i] += costs[x * pool + i];
      }
      for (int x = 0; x << shift < pixels; x++)
        choose(&state, (left >> shift) + x, y, indices, sums + (i64)x * pool, pool);
    }
}

SHARED void narrow_row(const Propagation *state, int y, int pool) {
  Shape image = state->winners.shape;
  int shift = state->level.number;
  for (int x = 0; x < state->level.costs.shape.width; x++) {
    const u16 *indices = candidates_at(&state->parent, x / 2, y / 2);
    u32 sums[MOST_CANDIDATES];
    for (int i = 0; i < pool; i++)
      sums[i] = 0;
    for (int row = y << shift; row < MIN((y + 1) << shift, image.height); row++)
      for (int column = x << shift; column < MIN((x + 1) << shift, image.width); column++)
        for (int i = 0; i < pool; i++)
          sums[i] += cost_at(state->features, column, row, state->search.lowest + indices[i]);
    choose(state, x, y, indices, sums, pool);
  }
}

VECTORISED static void narrow_band(Band *band) {
  const Propagation state = *(const Propagation *)band->context;
  for (int y = band->first; y < band->end; y++)
    WITH_PLACES(narrow_row, pool_size(&state), &state, y);
}

static bool narrow(const Propagation *state) {
  i64 work = (i64)state->winners.shape.width * pool_size(state) << state->level.number;
  return run_in_bands(state->task, state->level.costs.shape.height, 4 * work, 0,
                      state->parent.candidates ? narrow_band : narrow_all_band, state);
}

// A sender's sums for each side, by index from -1. All but its candidates' are out of reach.
typedef struct Spread {
  u16 sums[MAX_CHANNELS + 2][SIDES];
} Spread;

SHARED void tell(u8 *restrict out, const Propagation *state, const Spread *spread, int side,
                 u16 least, const u16 *theirs, int places) {
  for (int i = 0; i < places; i++) {
    const u16(*near)[SIDES] = spread->sums + theirs[i];
    out[i] =
        message(near[1][side], lesser(near[0][side], near[2][side]), least, state->p1, state->p2);
  }
}

SHARED void sweep_row(const Propagation *state, Spread *restrict spread, int y, int places) {
  const Level *level = &state->level;
  for (int x = (y + state->colour) % 2; x < level->costs.shape.width; x += 2) {
    const u8 *heard[SIDES], *costs = costs_at(level, x, y);
    const u16 *own = candidates_at(level, x, y);
    hear(heard, level, x, y);
    u16 least[SIDES] = {OUT_OF_REACH, OUT_OF_REACH, OUT_OF_REACH, OUT_OF_REACH};
    u32 ranks[MOST_CANDIDATES];
    for (int i = 0; i < places; i++) {
      u16 told[SIDES] = {heard[0][i], heard[1][i], heard[2][i], heard[3][i]};
      u16 total =
          handicap(state->search, own[i]) + costs[i] + told[0] + told[1] + told[2] + told[3];
      ranks[i] = rank_of(total, own[i]);
      for (int side = 0; side < SIDES; side++) {
        spread->sums[own[i] + 1][side] = total - told[side];
        least[side] = lesser(least[side], total - told[side]);
      }
    }
    if (places == FEWEST_CANDIDATES && state->decides)
      ROW(Winner, state->winners, y)[x] = candidate_winner(state->search, ranks);
    UNROLLED
    for (int side = 0; side < SIDES; side++)
      if (state->sends && has_neighbour(level, x, y, side))
        tell(to_send(level, x, y, side), state, spread, side, least[side],
             own + step_to(level, side), places);
    for (int i = 0; i < places; i++)
      for (int side = 0; side < SIDES; side++)
        spread->sums[own[i] + 1][side] = OUT_OF_REACH;
  }
}

VECTORISED static void sweep_band(Band *band) {
  const Propagation state = *(const Propagation *)band->context;
  Spread spread;
  for (int i = 0; i < COUNT_OF(spread.sums); i++)
    for (int side = 0; side < SIDES; side++)
      spread.sums[i][side] = OUT_OF_REACH;
  for (int y = band->first; y < band->end; y++)
    WITH_PLACES(sweep_row, state.level.costs.shape.channels, &state, &spread, y);
}

static bool sweep(const Propagation *state) {
  Shape shape = state->level.costs.shape;
  return run_in_bands(state->task, shape.height, 16LL * shape.width * shape.channels, 0, sweep_band,
                      state);
}

static bool csbp(Task *task) { return propagate_few(task, narrow, sweep); }

// From features to winners.
OPERATION(csbp, .run_on_cpu = csbp);
