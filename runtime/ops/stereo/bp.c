#include "ops/stereo/belief.h"
#include "ops/stereo/costs.h"
#include "ops/stereo/search.h"

enum { MARGIN = 32 };

static const u8 SILENCE[MAX_CHANNELS];

static void fill_handicaps(u16 *handicaps, Search search, int places) {
  for (int i = 0; i < places; i++)
    handicaps[i] = handicap(search, i);
}

VECTORISED static void shrink_band(Band *band) {
  const Propagation *state = band->context;
  Shape fine = state->level.costs.shape;
  int places = fine.channels & -PLACES_STEP;
  u16 handicaps[MAX_CHANNELS], sums[MAX_CHANNELS];
  fill_handicaps(handicaps, state->search, places);
  for (int y = band->first; y < band->end; y++)
    for (int x = 0; x < state->parent.costs.shape.width; x++) {
      const u8 *parts[4];
      for (int i = 0; i < 4; i++) {
        int column = 2 * x + i % 2, row = 2 * y + i / 2;
        parts[i] = column < fine.width && row < fine.height ? costs_at(&state->level, column, row)
                                                            : SILENCE;
      }
      u16 least = OUT_OF_REACH;
      for (int i = 0; i < places; i++) {
        sums[i] = parts[0][i] + parts[1][i] + parts[2][i] + parts[3][i] + handicaps[i];
        least = lesser(least, sums[i]);
      }
      u8 *out = costs_at(&state->parent, x, y);
      for (int i = 0; i < places; i++)
        out[i] = coarse_cost(sums[i], least);
    }
}

static bool shrink(const Propagation *state) {
  Shape shape = state->parent.costs.shape;
  return run_in_bands(state->task, shape.height, 4LL * row_samples(shape), 0, shrink_band, state);
}

typedef struct Beliefs {
  _Alignas(64) u16 handicaps[MAX_CHANNELS], totals[MAX_CHANNELS];
  // The totals without each side's message, from place MARGIN, between two that are out of reach.
  u16 without[SIDES][MAX_CHANNELS + 2 * MARGIN], least[SIDES];
} Beliefs;

SHARED void listen(Beliefs *restrict beliefs, const u8 *costs, const u8 *const *heard, int places) {
  const u8 *a = heard[0], *b = heard[1], *c = heard[2], *d = heard[3];
  u16 least[SIDES] = {OUT_OF_REACH, OUT_OF_REACH, OUT_OF_REACH, OUT_OF_REACH};
  for (int i = 0; i < places; i++) {
    u16 told[SIDES] = {a[i], b[i], c[i], d[i]};
    u16 total = beliefs->handicaps[i] + costs[i] + told[0] + told[1] + told[2] + told[3];
    beliefs->totals[i] = total;
    UNROLLED
    for (int side = 0; side < SIDES; side++) {
      beliefs->without[side][MARGIN + i] = total - told[side];
      least[side] = lesser(least[side], total - told[side]);
    }
  }
  for (int side = 0; side < SIDES; side++)
    beliefs->least[side] = least[side];
}

SHARED void tell(u8 *restrict out, const u16 *sums, u16 least, u16 p1, u16 p2, int places) {
  for (int i = 0; i < places; i++)
    out[i] = message(sums[i], lesser(sums[i - 1], sums[i + 1]), least, p1, p2);
}

VECTORISED static void sweep_band(Band *band) {
  const Propagation state = *(const Propagation *)band->context;
  const Level *level = &state.level;
  int places = level->costs.shape.channels & -PLACES_STEP;
  Beliefs *beliefs = band_scratch(band, sizeof *beliefs);
  fill_handicaps(beliefs->handicaps, state.search, places);
  for (int side = 0; side < SIDES; side++)
    beliefs->without[side][MARGIN - 1] = beliefs->without[side][MARGIN + places] = OUT_OF_REACH;
  for (int y = band->first; y < band->end; y++)
    for (int x = (y + state.colour) % 2; x < level->costs.shape.width; x += 2) {
      const u8 *heard[SIDES];
      UNROLLED
      for (int side = 0; side < SIDES; side++) {
        const u8 *from = state.inherits ? received(&state.parent, x / 2, y / 2, side)
                                        : received(level, x, y, side);
        heard[side] = from ? from : SILENCE;
      }
      listen(beliefs, costs_at(level, x, y), heard, places);
      if (state.decides)
        choose_winners(ROW(Winner, state.winners, y) + x, state.search, beliefs->totals, 1);
      for (int side = 0; state.sends && side < SIDES; side++) {
        u8 *out = to_send(level, x, y, side);
        if (out)
          tell(out, beliefs->without[side] + MARGIN, beliefs->least[side], state.p1, state.p2,
               places);
      }
    }
}

static bool sweep(const Propagation *state) {
  Shape shape = state->level.costs.shape;
  return run_in_bands(state->task, shape.height, 4LL * row_samples(shape), 0, sweep_band, state);
}

static bool bp(Task *task) { return propagate_all(task, fill_costs, shrink, sweep); }

// From features to winners.
OPERATION(bp, .run_on_cpu = bp);
