// Belief propagation on a pyramid of grids. Both C and CUDA.
//
// A node of level n stands for a square of 2^n pixels. Nodes are black and white, as on a
// chessboard, and the colours take turns to send their neighbours a message: for each disparity,
// the least that it would cost the sender's side (Felzenszwalb and Huttenlocher, 2006). A level
// starts from the messages of the one above.
//
// In `bp` a node weighs every disparity. In `csbp` it weighs a few candidates, the better half of
// its parent's (Yang, Wang and Ahuja, 2010).
#pragma once
#include "pixel/stereo/cost.h"
#include "pixel/stereo/winner.h"

enum {
  BLACK,
  WHITE,
  SIDES = 4,      // Left, right, above, below; side ^ 1 is the opposite.
  MAX_LEVELS = 8, // As in lua/gpuimg/ops/stereo.lua.
  FEWEST_CANDIDATES = 4,
  MOST_CANDIDATES = 32,
  // Added to a sum of a cost and messages, this puts it beyond any other and a penalty.
  OUT_OF_REACH = 2048,
};

typedef struct Level {
  Plane costs;     // u8, with a channel for each disparity or candidate, and no gaps.
  u16 *candidates; // Indices of disparities, for each node. NULL in `bp`.
  // For each colour, what it was sent along each edge. The finest level has no heirs, so there a
  // message takes the place of the one that came the other way.
  u8 *inboxes[2];
  int number;
} Level;

typedef struct Propagation {
  const struct Task *task; // For the host.
  Level level, parent;     // Above the top there are no inboxes.
  Plane features, winners;
  Search search;
  int p1, p2; // p1 <= p2 <= 255
  // Of a sweep:
  int colour;
  bool inherits, sends, decides;
} Propagation;

SHARED bool has_neighbour(const Level *level, int x, int y, int side) {
  Shape shape = level->costs.shape;
  return side == 0   ? x > 0
         : side == 1 ? x + 1 < shape.width
         : side == 2 ? y > 0
                     : y + 1 < shape.height;
}

// Where a node's places start, and how far from there its neighbour's do. Kept apart, the first is
// computed once for all sides, and the second once for all nodes.
SHARED i64 first_place(const Level *level, int x, int y) {
  return y * level->costs.pitch + (u32)(x * level->costs.shape.channels);
}
SHARED i64 step_to(const Level *level, int side) {
  i64 step = side < 2 ? level->costs.shape.channels : level->costs.pitch;
  return side % 2 ? step : -step;
}

SHARED u8 *costs_at(const Level *level, int x, int y) {
  return level->costs.data + first_place(level, x, y);
}

SHARED u16 *candidates_at(const Level *level, int x, int y) {
  return level->candidates + first_place(level, x, y);
}

// An edge belongs to the node at its left or top end.
SHARED u8 *edge_in(const Level *level, int colour, int x, int y, int side) {
  u8 *inbox = colour == BLACK ? level->inboxes[BLACK] : level->inboxes[WHITE];
  i64 offset = (side % 2 ? 0 : 2 * step_to(level, side)) + (side < 2 ? 0 : step_to(level, 1));
  return inbox + 2 * first_place(level, x, y) + offset;
}

// NULL stands for zeros.
SHARED const u8 *received(const Level *level, int x, int y, int side) {
  return level->inboxes[BLACK] && has_neighbour(level, x, y, side)
             ? edge_in(level, (x + y) & 1, x, y, side)
             : 0;
}

// NULL at the edge of the image.
SHARED u8 *to_send(const Level *level, int x, int y, int side) {
  return has_neighbour(level, x, y, side) ? edge_in(level, (x + y + 1) & 1, x, y, side) : 0;
}

// A coarse node's cost, from sums over its square. Only differences count.
SHARED u8 coarse_cost(u32 sum, u32 least) { return MIN(sum - least, 255); }

// A GPU works on two sums at a time.
#ifdef __CUDACC__
typedef u32 Sums;
SHARED Sums each(u32 value) { return value * 0x10001; }
SHARED Sums lesser(Sums a, Sums b) { return __vminu2(a, b); }
#else
typedef u16 Sums;
SHARED Sums each(u32 value) { return value; }
SHARED Sums lesser(Sums a, Sums b) { return MIN(a, b); }
#endif

// The message about one disparity. The sums are the sender's cost and what its other neighbours
// told it: for that disparity, for the better one next to it, and for the best of all.
SHARED Sums message(Sums same, Sums adjacent, Sums least, Sums p1, Sums p2) {
  return lesser(lesser(same, adjacent + p1) - least, p2);
}

// There may be more places than disparities, and the spare ones must never win.
SHARED u32 handicap(Search search, int index) { return index < search.count ? 0 : OUT_OF_REACH; }

// A node chooses its candidates from a pool: its parent's, or at the top all disparities. A rank
// holds the place in the pool.
SHARED int pool_size(const Propagation *state) {
  return state->parent.candidates ? state->parent.costs.shape.channels
                                  : MAX(state->search.count, state->level.costs.shape.channels);
}

SHARED u32 pool_rank(Search search, int place, int index, u32 sum) {
  return rank_of(index < search.count ? sum : NO_COST - 1, place);
}

// From the ranks of a pixel's candidates.
SHARED Winner candidate_winner(Search search, const u32 *ranks) {
  u32 rank = ~0U, before = NO_COST, after = NO_COST;
  UNROLLED
  for (int i = 0; i < FEWEST_CANDIDATES; i++)
    rank = MIN(rank, ranks[i]);
  bool unique = true;
  u32 limit = rival_limit(search, rank_cost(rank));
  UNROLLED
  for (int i = 0; i < FEWEST_CANDIDATES; i++) {
    int step = rank_index(ranks[i]) - rank_index(rank);
    u32 cost = rank_index(ranks[i]) < search.count ? rank_cost(ranks[i]) : NO_COST;
    before = step == -1 ? cost : before;
    after = step == 1 ? cost : after;
    unique &= (u32)(step + 1) <= 2 || cost >= limit;
  }
  return winner_of(search, rank, before, after, unique);
}
