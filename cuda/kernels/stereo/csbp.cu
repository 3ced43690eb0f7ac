// A lane takes one of a node's candidates, or while choosing those, every LANES-th of its pool.
#include "stereo/belief.cuh"

SHARED u32 square_cost(const Propagation &state, const Node &node, int index) {
  Shape image = state.winners.shape;
  int shift = state.level.number, left = node.x << shift, top = node.y << shift;
  int disparity = state.search.lowest + index;
  if (shift == 0)
    return cost_at(state.features, left, top, disparity);
  int right = min(left + (1 << shift), image.width), rows = min(1 << shift, image.height - top);
  u32 sum = 0;
  // Down the columns, along which the match needs clamping only once.
#pragma unroll 1
  for (int x = left; x < right; x++) {
    const Feature *own = left_features(state.features, top) + x;
    const Feature *other =
        right_features(state.features, top) + CLAMP(x - disparity, 0, image.width - 1);
    i64 step = state.features.pitch / sizeof(Feature);
#pragma unroll 4
    for (int y = 0; y < rows; y++, own += step, other += step)
      sum += matching_cost(*own, *other);
  }
  return sum;
}

SHARED void keep(const Propagation &state, const Node &node, int place, int index, u32 sum,
                 u32 least, const u32 (&heard)[SIDES]) {
  const Level &level = state.level;
  if (!node.inside || place >= level.costs.shape.channels)
    return;
  candidates_at(&level, node.x, node.y)[place] = index;
  costs_at(&level, node.x, node.y)[place] = coarse_cost(sum, level.number ? least : 0);
#pragma unroll
  for (int side = 0; side < SIDES; side++)
    if ((node.x + node.y) % 2 == BLACK && has_neighbour(&level, node.x, node.y, side))
      edge_in(&level, BLACK, node.x, node.y, side)[place] = heard[side];
}

SHARED void hear(u32 (&heard)[SIDES], const Level &level, int x, int y, int place) {
#pragma unroll
  for (int side = 0; side < SIDES; side++) {
    const u8 *from = received(&level, x, y, side);
    heard[side] = from ? from[place] : 0;
  }
}

// At the top, where a node has a warp.
KERNEL narrow_all(const __grid_constant__ Propagation state) {
  extern __shared__ u32 all_ranks[];
  Node node(state.level);
  int pool = pool_size(&state);
  u32 *ranks = all_ranks + (threadIdx.y * blockDim.x + threadIdx.x) / LANES * pool;
  for (int i = node.lane; i < pool; i += LANES)
    ranks[i] = pool_rank(state.search, i, i, square_cost(state, node, i));
  u32 own = 0, floor = 0;
  for (int place = 0; place < state.level.costs.shape.channels; place++) {
    u32 above = ~0U; // Ranks below the floor wrap round to the top.
    for (int i = node.lane; i < pool; i += LANES)
      above = min(above, ranks[i] - floor);
    floor += least_of_lanes<LANES>(above) + 1;
    own = place == node.lane ? floor - 1 : own;
  }
  keep(state, node, node.lane, rank_index(own), rank_cost(own),
       rank_cost(__shfl_sync(WHOLE_WARP, own, 0)), {});
}

KERNEL narrow(const __grid_constant__ Propagation state) {
  Node node(state.level);
  int index = candidates_at(&state.parent, node.x / 2, node.y / 2)[node.lane];
  u32 heard[SIDES], sum = square_cost(state, node, index);
  hear(heard, state.parent, node.x / 2, node.y / 2, node.lane);
  u32 rank =
      pool_rank(state.search, node.lane, index, sum + heard[0] + heard[1] + heard[2] + heard[3]);
  int place = 0;
#pragma unroll
  for (int lane = 0; lane < LANES; lane++)
    place += __shfl_sync(WHOLE_WARP, rank, lane, LANES) < rank;
  keep(state, node, place, index, sum,
       least_of_lanes<LANES>(index < state.search.count ? sum : ~0U), heard);
}

// The sum of one of the sender's candidates, if that is within `reach`, 0 or 1, of the receiver's.
SHARED Sums if_within(int reach, Sums sum, Sums own, Sums theirs) {
  Sums gap = __vmaxu2(own, theirs) - lesser(own, theirs);
  return sum + lesser(reach ? gap & each(0xFFFE) : gap, each(1)) * OUT_OF_REACH;
}

// To the two neighbours along an axis, which are the halves of the sums.
SHARED void tell(const Propagation &state, const Node &node, int axis, u32 own, Sums sums) {
  u8 *outs[2];
  Sums theirs = 0;
#pragma unroll
  for (int half = 0; half < 2; half++) {
    int side = 2 * axis + half;
    outs[half] = node.inside ? to_send(&state.level, node.x, node.y, side) : 0;
    if (outs[half])
      theirs |= candidates_at(&state.level, node.x, node.y)[step_to(&state.level, side) + node.lane]
                << 16 * half;
  }
  Sums same = each(OUT_OF_REACH), adjacent = same;
#pragma unroll
  for (int lane = 0; lane < LANES; lane++) {
    Sums sum = __shfl_sync(WHOLE_WARP, sums, lane, LANES);
    Sums index = __shfl_sync(WHOLE_WARP, each(own), lane, LANES);
    same = lesser(same, if_within(0, sum, index, theirs));
    adjacent = lesser(adjacent, if_within(1, sum, index, theirs));
  }
  Sums messages = message(same, adjacent, lesser_in_node(sums), each(state.p1), each(state.p2));
#pragma unroll
  for (int half = 0; half < 2; half++)
    if (outs[half])
      outs[half][node.lane] = messages >> 16 * half;
}

KERNEL sweep(const __grid_constant__ Propagation state) {
  const Level &level = state.level;
  Node node(level, state.colour);
  u32 own = candidates_at(&level, node.x, node.y)[node.lane], heard[SIDES];
  hear(heard, level, node.x, node.y, node.lane);
  u32 total = handicap(state.search, own) + costs_at(&level, node.x, node.y)[node.lane] + heard[0] +
              heard[1] + heard[2] + heard[3];
  if (state.sends)
#pragma unroll
    for (int axis = 0; axis < 2; axis++)
      tell(state, node, axis, own, each(total) - (heard[2 * axis] | heard[2 * axis + 1] << 16));
  if (LANES == FEWEST_CANDIDATES && state.decides) {
    u32 ranks[FEWEST_CANDIDATES];
#pragma unroll
    for (int lane = 0; lane < FEWEST_CANDIDATES; lane++)
      ranks[lane] = __shfl_sync(WHOLE_WARP, rank_of(total, own), lane, LANES);
    if (node.inside && node.lane == 0)
      ROW(Winner, state.winners, node.y)[node.x] = candidate_winner(state.search, ranks);
  }
}
