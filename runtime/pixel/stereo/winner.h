// What a stereo method finds at each pixel, and the clean-up that follows. Both C and CUDA.
//
// Methods count disparities from min_disparity, and call that an index.
#pragma once
#include "pixel/plane.h"

enum { INDEX_BITS = 10, NO_COST = (1 << (32 - INDEX_BITS)) - 1 };

// An image of winners has two u32 channels.
typedef struct __attribute__((aligned(8))) Winner {
  u32 rank;  // The least is the best.
  f32 index; // With its fraction; NaN where another was nearly as good.
} Winner;

SHARED u32 rank_of(u32 cost, int index) { return cost << INDEX_BITS | index; }
SHARED u32 rank_cost(u32 rank) { return rank >> INDEX_BITS; }
SHARED int rank_index(u32 rank) { return (int)(rank % (1 << INDEX_BITS)); }

SHARED f32 unknown_disparity(void) { return f32_from_bits(0x7FC00000); }

// The options of gi.stereo that every method follows.
typedef struct Search {
  int lowest, count; // Of the disparities.
  int uniqueness;    // In percent, below 100.
  bool subpixel;
} Search;

// A winner is not unique if an index more than 1 away costs less than this.
SHARED u32 rival_limit(Search search, u32 cost) {
  u32 share = 100 - search.uniqueness;
  return CEIL_DIV(100 * cost, share);
}

// `before` and `after` are the costs of the neighbouring indices, or NO_COST where there is none.
// The fraction is where two lines of opposite slopes meet: a parabola would favour whole pixels.
SHARED Winner winner_of(Search search, u32 rank, u32 before, u32 after, bool unique) {
  u32 cost = rank_cost(rank), higher = MAX(before, after);
  Winner winner = {rank, (f32)rank_index(rank)};
  if (search.subpixel && higher != NO_COST && higher > cost)
    winner.index += (f32)((int)before - (int)after) / (f32)(2 * (higher - cost));
  if (!unique)
    winner.index = unknown_disparity();
  return winner;
}

// The same from the costs of all indices, all under 65,535, of which `cheap` are below the
// rival_limit.
SHARED Winner winner_among(Search search, const u16 *costs, u32 rank, u32 cheap) {
  int index = rank_index(rank);
  u32 before = index > 0 ? costs[index - 1] : NO_COST;
  u32 after = index + 1 < search.count ? costs[index + 1] : NO_COST;
  u32 limit = MIN(rival_limit(search, rank_cost(rank)), (u32)NO_COST);
  return winner_of(search, rank, before, after, cheap <= 1U + (before < limit) + (after < limit));
}

// The left-right check. Each winner claims the pixel of the right view that it matches, and the
// least rank gets it. This is that pixel's column, or -1 if it lies outside.
SHARED int claimed_column(Winner winner, int x, int lowest, int width) {
  i64 column = (i64)x - lowest - rank_index(winner.rank);
  return column >= 0 && column < width ? (int)column : -1;
}

// NaN unless the winner is within 1 of the one that got its claim. No `claims` means no check.
SHARED f32 checked_disparity(Winner winner, int x, int lowest, int width, const u32 *claims) {
  int column = claimed_column(winner, x, lowest, width);
  bool agreed = !claims || (column >= 0 &&
                            (u32)(rank_index(claims[column]) - rank_index(winner.rank) + 1) <= 2);
  return agreed && winner.index == winner.index ? winner.index + (f32)lowest : unknown_disparity();
}

// Each NaN takes the lesser of the nearest values on its two sides. Those beyond the ends of the
// span are `before` and `after`, which are NaN if there is none.
SHARED void fill_span(f32 *out, const f32 *in, int count, f32 before, f32 after) {
  for (int x = 0; x < count; x++)
    out[x] = before = in[x] == in[x] ? in[x] : before;
  for (int x = count - 1; x >= 0; x--) {
    after = in[x] == in[x] ? in[x] : after;
    out[x] = after < out[x] || out[x] != out[x] ? after : out[x];
  }
}
