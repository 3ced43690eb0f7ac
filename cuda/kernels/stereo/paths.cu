// Semi-global aggregation. Memory bounds it, so a line's two paths are summed before they are
// stored.
//
// A block takes a line, and each of its two warps one half. A warp first follows its path inwards,
// and keeps only a checkpoint for each segment of STEPS pixels. At the middle the warps swap paths.
// On the way out, each segment's inward path is made again from its checkpoint, in registers.
//
// What is stored is a path's excess over the plain cost, at most p2, so two mostly fit a byte. The
// last family adds the others' to its own, and gives the sums or the winners.
#include "pixel/stereo/paths.h"
#include "stereo/winners.cuh"

// A lane holds LANE_COSTS disparities as pairs: pair k has its disparities k and k + PAIRS.
constexpr int PAIRS = LANE_COSTS / 2, UNIT = MIN(LANE_COSTS, 16);
constexpr u32 BOTH = 0x10001, OUT_OF_RANGE = 0x4000;
static_assert(0xFF + 2 * MAX_PENALTY < OUT_OF_RANGE);

struct Pairs {
  u32 at[PAIRS];
};

// Pairs as they are stored: two to a word, or if not BYTES, one.
template <bool BYTES>
struct alignas(MIN(PAIRS *(BYTES ? 2 : 4), 16)) Packed {
  static constexpr int WORDS = BYTES ? PAIRS / 2 : PAIRS, PIECE = MIN(4 * WORDS, 16);
  u32 words[WORDS];

  SHARED static Packed of(Pairs pairs) {
    Packed packed;
    UNROLLED
    for (int i = 0; i < WORDS; i++)
      packed.words[i] = BYTES ? pairs.at[2 * i] + 0x100 * pairs.at[2 * i + 1] : pairs.at[i];
    return packed;
  }

  SHARED u32 pair(int k) const {
    return BYTES ? __byte_perm(words[k / 2], 0, k % 2 ? 0x4341 : 0x4240) : words[k];
  }

  // Offsets count UNITs of costs.
  SHARED void read(const u8 *lane_start, u32 offset) {
    UNROLLED
    for (int i = 0; i < 4 * WORDS / PIECE; i++)
      read_piece<PIECE>(words, i, lane_start + (u64)offset * (UNIT * (2 - BYTES)) + i * PIECE);
  }

  SHARED void write(u8 *lane_start, u32 offset) const {
    UNROLLED
    for (int i = 0; i < 4 * WORDS / PIECE; i++)
      write_piece<PIECE>(words, i, lane_start + (u64)offset * (UNIT * (2 - BYTES)) + i * PIECE);
  }
};
typedef Packed<true> Costs;
typedef Packed<!WIDE> Excess;

// From the order of the disparities to that of Packed.
SHARED Costs arranged(Costs plain) {
  Costs costs = plain;
  UNROLLED
  for (int i = 0; PAIRS > 2 && i < Costs::WORDS; i++)
    costs.words[i] =
        __byte_perm(plain.words[i / 2], plain.words[i / 2 + PAIRS / 4], i % 2 ? 0x7632 : 0x5410);
  return costs;
}

SHARED u32 least_in_warp(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(~0U, value);
#else
  UNROLLED
  for (int step = 16; step; step /= 2)
    value = min(value, __shfl_xor_sync(~0U, value, step));
  return value;
#endif
}

// What a lane knows of its place among the disparities.
struct Lane {
  u32 p1, p1_from_below, p1_from_above;
  Pairs beyond; // All ones past the last disparity.
  bool active;
  int first; // Its first disparity, or if it has none, any that can be read.

  SHARED Lane(const Paths &paths) {
    int lane = threadIdx.x % 32, left = paths.count - lane * LANE_COSTS;
    p1 = paths.p1 * BOTH;
    p1_from_below = p1 + (lane == 0 ? OUT_OF_RANGE : 0);
    p1_from_above = p1 + (lane == 31 ? OUT_OF_RANGE << 16 : 0);
    active = !PADDED || left > 0;
    first = active ? lane * LANE_COSTS : 0;
    UNROLLED
    for (int k = 0; k < PAIRS; k++)
      beyond.at[k] = PADDED ? (k < left ? 0 : 0xFFFF) | (k + PAIRS < left ? 0 : 0xFFFF0000) : 0;
  }
};

struct Path {
  Pairs costs;
  u32 least; // In both halves, as are penalties.

  // Returns the excess.
  SHARED Pairs advance(const Lane &lane, Costs plain, u32 p2) {
    const u32 *from = costs.at;
    u32 below = __byte_perm(__shfl_up_sync(~0U, from[PAIRS - 1], 1), from[PAIRS - 1], 0x5432);
    u32 above = __byte_perm(from[0], __shfl_down_sync(~0U, from[0], 1), 0x5432);
    u32 jump = least + p2, lowest = ~0U;
    Pairs excess, next;
    UNROLLED
    for (int k = 0; k < PAIRS; k++) {
      u32 near = k == 0          ? __viaddmin_u16x2(below, lane.p1_from_below, from[k])
                 : k < PAIRS - 1 ? __viaddmin_u16x2(from[k - 1], lane.p1, from[k])
                                 : __viaddmin_u16x2(above, lane.p1_from_above, from[k]);
      u32 other = from[k < PAIRS - 1 ? k + 1 : k - 1] + lane.p1;
      excess.at[k] = __vimin3_u16x2(near, other, jump) - least;
      next.at[k] = excess.at[k] + (plain.pair(k) | (lane.beyond.at[k] & OUT_OF_RANGE * BOTH));
      if (k % 2)
        lowest = k == 1 ? __vminu2(next.at[0], next.at[1])
                        : __vimin3_u16x2(lowest, next.at[k - 1], next.at[k]);
    }
    costs = next;
    least = least_in_warp(__vminu2(lowest, __byte_perm(lowest, 0, 0x1032)));
    return excess;
  }

  // Nothing over p2 above the least can matter.
  SHARED Excess checkpoint(u32 p2) const {
    Pairs above;
    UNROLLED
    for (int k = 0; k < PAIRS; k++)
      above.at[k] = __vminu2(costs.at[k] - least, p2);
    return Excess::of(above);
  }

  SHARED static Path from(Excess checkpoint) {
    Path path = {};
    UNROLLED
    for (int k = 0; k < PAIRS; k++)
      path.costs.at[k] = checkpoint.pair(k);
    return path;
  }
};

// A warp's half of a line. Its steps count inwards, and some of the first may lie outside.
struct Half {
  int family, line, segments;
  bool second;

  SHARED int position(int step) const { return second ? 2 * segments * STEPS - 1 - step : step; }
  SHARED bool has(Shape shape, int step) const {
    return position(step) < line_length(shape, family);
  }
  SHARED Point point(Shape shape, int step) const {
    return point_on_line(shape, family, line, MIN(position(step), line_length(shape, family) - 1));
  }
};

// Lane i knows step i of a segment, for i up to STEPS, and the link to the step before it.
struct Segment {
  Costs costs[STEPS];
  u32 offset, edges;
  bool inside, linked;

  SHARED void read(const Paths &paths, const Lane &lane, Half half, int number) {
    Shape shape = paths.costs.shape;
    int step = number * STEPS + MIN(threadIdx.x % 32, STEPS), later = step - half.second;
    Point point = half.point(shape, step), link = half.point(shape, later);
    offset = point.y * (u32)(paths.costs.pitch / UNIT) + point.x * (shape.channels / UNIT);
    inside = half.has(shape, step);
    linked = half.has(shape, later) && is_linked(shape, half.family, link);
    edges = edges_of(&paths, link);
    UNROLLED
    for (int i = 0; i < STEPS; i++)
      costs[i].read(paths.costs.data + lane.first, offset_of(i));
  }

  SHARED u32 offset_of(int i) const { return __shfl_sync(~0U, offset, i); }

  // Once the reads have arrived. Returns the penalties, of which lane i has that before step i.
  SHARED u32 prepare(const Paths &paths, Half half) {
    UNROLLED
    for (int i = 0; i < STEPS; i++)
      costs[i] = arranged(costs[i]);
    return linked ? jump_penalty(&paths, half.family, edges) * BOTH : 0;
  }
};

typedef CostTile<STEPS, 32 * LANE_COSTS> Tile;

SHARED void put_sums(u16 *row, const Lane &lane, Pairs sums) {
  struct alignas(MIN(4 * PAIRS, 16)) {
    u32 words[PAIRS];
  } plain;
  UNROLLED
  for (int k = 0; k < PAIRS; k += 2) {
    u32 a = sums.at[k] | lane.beyond.at[k], b = sums.at[k + 1] | lane.beyond.at[k + 1];
    plain.words[k / 2] = __byte_perm(a, b, 0x5410);
    plain.words[(k + PAIRS) / 2] = __byte_perm(a, b, 0x7632);
  }
  ((decltype(plain) *)row)[threadIdx.x % 32] = plain;
}

SHARED void give_results(const Tile &tile, Half half, int number, Search search, Plane out) {
  int step = number * STEPS + tile.own_pixel(), count = out.shape.channels;
  Point point = half.point(out.shape, step);
  if constexpr (WINNERS) {
    Winner winner = tile.winner(search);
    if (half.has(out.shape, step) && tile.member() == 0)
      ROW(Winner, out, point.y)[point.x] = winner;
  } else if (half.has(out.shape, step)) {
    const u16 *sums = tile.costs[tile.own_pixel()];
    u16 *to = ROW(u16, out, point.y) + point.x * count;
    if (count % 8 == 0)
      for (int i = tile.member(); i < count / 8; i += tile.GROUP)
        ((uint4 *)to)[i] = ((const uint4 *)sums)[i];
    else
      for (int i = tile.member(); i < count; i += tile.GROUP)
        to[i] = sums[i];
  }
}

// The volume of a family that is not the last, laid out as the costs are.
SHARED u8 *excess_volume(const Paths &paths, const Lane &lane, u8 *volumes, int index) {
  return volumes + (index * paths.costs.pitch * paths.costs.shape.height + lane.first) * (1 + WIDE);
}

template <bool LAST>
SHARED void follow_line(const Paths &paths, int family, int line, u8 *volumes, Excess *checkpoints,
                        Search search, Plane out) {
  __shared__ Path met[64];
  Lane lane(paths);
  Half half = {family, line, CEIL_DIV(line_length(paths.costs.shape, family), 2 * STEPS),
               threadIdx.x >= 32};
  int lanes = CEIL_DIV(paths.count, LANE_COSTS);
  checkpoints += (i64)(2 * line + half.second) * half.segments * lanes + lane.first / LANE_COSTS;

  Segment now, next;
  Path inward = {};
  Excess checkpoint;
  next.read(paths, lane, half, 0);
  for (int number = 0; number < half.segments; number++) {
    now = next;
    next.read(paths, lane, half, MIN(number + 1, half.segments - 1));
    checkpoint = inward.checkpoint(paths.p2 * BOTH);
    if (lane.active)
      checkpoints[(i64)number * lanes] = checkpoint;
    u32 penalties = now.prepare(paths, half);
    UNROLLED
    for (int i = 0; i < STEPS; i++)
      inward.advance(lane, now.costs[i], __shfl_sync(~0U, penalties, i));
  }

  met[threadIdx.x] = inward;
  __syncthreads();
  Path outward = met[threadIdx.x ^ 32];

  for (int number = half.segments - 1; number >= 0; number--) {
    now = next;
    inward = Path::from(checkpoint);
    Excess own[STEPS], others[STEPS][MAX(OTHERS, 1)];
    UNROLLED
    for (int i = STEPS - 1; LAST && i >= 0; i--)
      UNROLLED
    for (int j = 0; j < OTHERS; j++)
      others[i][j].read(excess_volume(paths, lane, volumes, j), now.offset_of(i));
    next.read(paths, lane, half, MAX(number - 1, 0));
    if (lane.active)
      checkpoint = checkpoints[(i64)MAX(number - 1, 0) * lanes];
    u32 penalties = now.prepare(paths, half), inside = __ballot_sync(~0U, now.inside);
    UNROLLED
    for (int i = 0; i < STEPS; i++)
      own[i] = Excess::of(inward.advance(lane, now.costs[i], __shfl_sync(~0U, penalties, i)));

    __shared__ Tile tiles[2];
    UNROLLED
    for (int i = STEPS - 1; i >= 0; i--) {
      Pairs sums = outward.advance(lane, now.costs[i], __shfl_sync(~0U, penalties, i + 1));
      if constexpr (LAST) {
        UNROLLED
        for (int k = 0; k < PAIRS; k++) {
          sums.at[k] += own[i].pair(k) + 2 * (OTHERS + 1) * now.costs[i].pair(k);
          UNROLLED
          for (int j = 0; j < OTHERS; j++)
            sums.at[k] += others[i][j].pair(k);
        }
        put_sums(tiles[half.second].costs[i], lane, sums);
      } else {
        Excess both = Excess::of(sums);
        UNROLLED
        for (int w = 0; w < Excess::WORDS; w++)
          both.words[w] += own[i].words[w];
        u32 offset = now.offset_of(i);
        if (lane.active && inside >> i & 1)
          both.write(excess_volume(paths, lane, volumes, MAX(family - 1, 0)), offset);
      }
    }
    if constexpr (LAST) {
      __syncwarp();
      give_results(tiles[half.second], half, number, search, out);
      __syncwarp();
    }
  }
}

// The rows, which are the longest lines, and then both diagonals. `checkpoint_bytes` are a
// family's.
KERNEL __launch_bounds__(64, BLOCKS) follow_others(const __grid_constant__ Paths paths, u8 *volumes,
                                                   u8 *checkpoints, i64 checkpoint_bytes) {
  int family = TO_LEFT, line = blockIdx.x;
  if (line >= paths.costs.shape.height) {
    line -= paths.costs.shape.height;
    family = line < paths.costs.shape.width ? ABOVE_LEFT : ABOVE_RIGHT;
    line -= family == ABOVE_LEFT ? 0 : paths.costs.shape.width;
  }
  follow_line<false>(paths, family, line, volumes,
                     (Excess *)(checkpoints + MAX(family - 1, 0) * checkpoint_bytes), {}, {});
}

KERNEL __launch_bounds__(64, LAST_BLOCKS)
    follow_last(const __grid_constant__ Paths paths, u8 *volumes, u8 *checkpoints, Search search,
                Plane out) {
  follow_line<true>(paths, OTHERS ? ABOVE : TO_LEFT, blockIdx.x, volumes, (Excess *)checkpoints,
                    search, out);
}
