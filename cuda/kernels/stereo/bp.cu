// A lane takes RUN disparities of a node. Each four bytes become two pairs of sums, the even ones
// and the odd ones, so that a disparity's neighbours mostly stand in the same half of another pair.
#include "stereo/belief.cuh"

constexpr int PAIRS = RUN / 2;

struct Bytes {
  uint4 pieces[RUN / 16];

  SHARED Sums pair(int i) const {
    return __byte_perm(((const u32 *)pieces)[i / 2], 0, i % 2 ? 0x4341 : 0x4240);
  }
  SHARED void set(int word, Sums even, Sums odd) { ((u32 *)pieces)[word] = even + odd * 256; }
};

struct Part : Node {
  int first; // Of the lane's disparities.
  bool used;

  SHARED Part(const Propagation &state, const Level &level, int colour = -1) : Node(level, colour) {
    first = lane * RUN;
    used = inside && first < state.search.count;
  }
  SHARED Bytes load(const u8 *from) const {
    return used && from ? *(const Bytes *)(from + first) : Bytes{};
  }
  SHARED void store(u8 *to, const Bytes &bytes) const {
    if (used && to)
      *(Bytes *)(to + first) = bytes;
  }
};

// The disparity in a half of pair i, counted from the lane's first.
SHARED int place_of(int i, int half) { return i / 2 * 4 + i % 2 + 2 * half; }

SHARED Sums handicaps(const Propagation &state, const Part &part, int i) {
  return FILLED ? 0
                : handicap(state.search, part.first + place_of(i, 0)) |
                      handicap(state.search, part.first + place_of(i, 1)) << 16;
}

SHARED Sums least_of(const Sums (&sums)[PAIRS]) {
  Sums least = sums[0];
#pragma unroll
  for (Sums pair : sums)
    least = lesser(least, pair);
  return lesser_in_node(lesser(least, __byte_perm(least, 0, 0x1032)));
}

KERNEL shrink(const __grid_constant__ Propagation state) {
  Part part(state, state.parent);
  Shape fine = state.level.costs.shape;
  Bytes children[4], out;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    int x = 2 * part.x + i % 2, y = 2 * part.y + i / 2;
    children[i] = part.load(x < fine.width && y < fine.height ? costs_at(&state.level, x, y) : 0);
  }
  Sums sums[PAIRS];
#pragma unroll
  for (int i = 0; i < PAIRS; i++)
    sums[i] = handicaps(state, part, i) + children[0].pair(i) + children[1].pair(i) +
              children[2].pair(i) + children[3].pair(i);
  Sums least = least_of(sums);
#pragma unroll
  for (int i = 0; i < PAIRS; i += 2)
    out.set(i / 2, lesser(sums[i] - least, each(255)), lesser(sums[i + 1] - least, each(255)));
  part.store(costs_at(&state.parent, part.x, part.y), out);
}

SHARED Bytes tell(const Propagation &state, const Part &part, const Sums (&totals)[PAIRS],
                  const Bytes &heard) {
  Sums sums[PAIRS], p1 = each(state.p1), p2 = each(state.p2);
#pragma unroll
  for (int i = 0; i < PAIRS; i++)
    sums[i] = totals[i] - heard.pair(i);
  Sums least = least_of(sums);
  Sums before = __shfl_up_sync(WHOLE_WARP, sums[PAIRS - 1], 1);
  Sums after = __shfl_down_sync(WHOLE_WARP, sums[0], 1);
  before = part.lane > 0 ? before : each(OUT_OF_REACH);
  after = part.lane < LANES - 1 ? after : each(OUT_OF_REACH);
  Bytes out;
#pragma unroll
  for (int i = 0; i < PAIRS; i += 2) {
    Sums even = sums[i], odd = sums[i + 1];
    Sums below_even = __byte_perm(i > 0 ? sums[i - 1] : before, odd, 0x5432);
    Sums above_odd = __byte_perm(even, i + 2 < PAIRS ? sums[i + 2] : after, 0x5432);
    out.set(i / 2, message(even, lesser(below_even, odd), least, p1, p2),
            message(odd, lesser(even, above_odd), least, p1, p2));
  }
  return out;
}

SHARED void decide(const Propagation &state, const Part &part, const Sums (&totals)[PAIRS]) {
  __shared__ uint2 stored[BLOCK * RUN / 4];
  int thread = threadIdx.y * blockDim.x + threadIdx.x;
  u32 rank = ~0U;
#pragma unroll
  for (int i = 0; i < PAIRS; i++) {
    if (i % 2)
      stored[thread * RUN / 4 + i / 2] = {__byte_perm(totals[i - 1], totals[i], 0x5410),
                                          __byte_perm(totals[i - 1], totals[i], 0x7632)};
    rank = __vimin3_u32(rank, rank_of(totals[i] & 0xFFFF, place_of(i, 0)),
                        rank_of(totals[i] >> 16, place_of(i, 1)));
  }
  rank = least_of_lanes<LANES>(rank + part.first);
  __syncwarp();
  u32 limit = min(rival_limit(state.search, rank_cost(rank)), OUT_OF_REACH);
  Sums below = 0;
#pragma unroll
  for (Sums pair : totals)
    below += lesser(each(limit) - lesser(pair, each(limit)), each(1));
  below = sum_of_lanes<LANES>(below);
  Winner *winners = ROW(Winner, state.winners, part.y);
  if (part.inside && part.lane == 0)
    winners[part.x] = winner_among(state.search, (const u16 *)stored + thread * RUN, rank,
                                   (below & 0xFFFF) + (below >> 16));
}

KERNEL __launch_bounds__(BLOCK) sweep(const __grid_constant__ Propagation state) {
  const Level &level = state.level;
  Part part(state, level, state.colour);
  Bytes costs = part.load(costs_at(&level, part.x, part.y)), heard[SIDES];
#pragma unroll
  for (int side = 0; side < SIDES; side++)
    heard[side] = part.load(state.inherits ? received(&state.parent, part.x / 2, part.y / 2, side)
                                           : received(&level, part.x, part.y, side));
  Sums totals[PAIRS];
#pragma unroll
  for (int i = 0; i < PAIRS; i++)
    totals[i] = handicaps(state, part, i) + costs.pair(i) + heard[0].pair(i) + heard[1].pair(i) +
                heard[2].pair(i) + heard[3].pair(i);
  if (state.sends)
#pragma unroll
    for (int side = 0; side < SIDES; side++)
      part.store(to_send(&level, part.x, part.y, side), tell(state, part, totals, heard[side]));
  if (state.decides)
    decide(state, part, totals);
}
