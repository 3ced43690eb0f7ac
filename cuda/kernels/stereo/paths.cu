// Semi-global aggregation. Memory would bound it, so a line's two paths are summed on the chip.
//
// A block takes a line, and each of its two warps one half. A warp first follows its path inwards,
// and keeps only a checkpoint for each segment of STEPS pixels. At the middle the warps swap paths.
// On the way out, each segment's inward path is made again from its checkpoint, in registers.
//
// The OTHERS, families that are not the LAST, each store a volume of Excess. The last adds them to
// its own, and gives the sums or, from COARSE costs, the winners.
#include "async_copy.cuh"
#include "stereo/path.cuh"
#include "stereo/winners.cuh"

// A warp's half of a line. Its steps count inwards, and some of the first may lie outside.
struct Half {
  Line line;
  int segments;
  bool second;

  SHARED int position(int step) const { return second ? 2 * segments * STEPS - 1 - step : step; }
  SHARED bool has(int step) const { return position(step) < line.length; }
  SHARED Point point(int step) const {
    return point_on(&line, MIN(position(step), line.length - 1));
  }
};

// What a warp reads for a segment, a segment ahead.
struct alignas(16) Stage {
  Costs costs[STEPS][32];
  Excess checkpoint[32];
  u32 edges[32];
};

// Lane i knows step i of a segment, for i up to STEPS, and the link to the step before it.
struct Step {
  u32 offset; // Of its costs, in pieces of 16 bytes.
  bool inside, linked;
};

// A volume of Excess is laid out as the costs are, and larger by this factor.
constexpr int EXCESS_SCALE = sizeof(Excess) / sizeof(Costs);

template <class Share>
SHARED void request_pixels(Share (&to)[STEPS][32], const u8 *volume, Shape costs, Step step) {
  constexpr int PIECES = sizeof to[0] / 16, SCALE = sizeof(Share) / sizeof(Costs);
  static_assert(STEPS * PIECES % 32 == 0);
  int lane = threadIdx.x % 32;
  UNROLLED
  for (int first = 0; first < STEPS * PIECES; first += 32) {
    u32 offset = __shfl_sync(~0U, step.offset, first / PIECES + lane / PIECES);
    int piece = first % PIECES + lane % PIECES;
    if (!PADDED || piece < costs.channels / 16 * SCALE)
      copy_async((uint4 *)to + first + lane,
                 (const uint4 *)(volume + 16 * piece + (u64)offset * (16 * SCALE)));
  }
}

SHARED Step request(Stage &stage, const Paths &paths, const Half &half, int segment) {
  int lane = threadIdx.x % 32, number = segment * STEPS + MIN(lane, STEPS);
  int later = number - half.second;
  Point point = half.point(number), link = half.point(later);
  Step step = {point.y * (u32)(paths.costs.pitch / 16) +
                   point.x * (paths.costs.shape.channels / 16),
               half.has(number), half.has(later) && is_linked(&half.line, link)};
  request_pixels(stage.costs, paths.costs.data, paths.costs.shape, step);
  if (COARSE)
    copy_async(&stage.edges[lane], left_edges(paths.features, link.y) + link.x);
  return step;
}

SHARED u32 penalty_before(Step step, const Stage &stage, const Paths &paths, const Half &half) {
  u32 penalty =
      COARSE ? jump_penalty(&paths, half.line.family, stage.edges[threadIdx.x % 32]) : paths.p2;
  return step.linked * BOTH * penalty;
}

typedef CostTile<STEPS, LANE_COSTS> Tile;

SHARED Tile::Share in_order(Pairs pairs) {
  Tile::Share share;
  UNROLLED
  for (int k = 0; k < PAIRS; k += 2) {
    share.pairs[k / 2] = __byte_perm(pairs.at[k], pairs.at[k + 1], 0x5410);
    share.pairs[(k + PAIRS) / 2] = __byte_perm(pairs.at[k], pairs.at[k + 1], 0x7632);
  }
  return share;
}

SHARED void give_results(const Tile &tile, const Half &half, int segment, Search search,
                         Plane out) {
  int step = segment * STEPS + tile.own_pixel(), count = out.shape.channels;
  Point point = half.point(step);
  if constexpr (COARSE) {
    Winner winner = tile.winner(search);
    if (half.has(step) && tile.member() == 0)
      ROW(Winner, out, point.y)[point.x] = winner;
  } else if (half.has(step)) {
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

// Rows, the longest lines, come first. The diagonals take turns, as they then share reads in cache.
SHARED Line own_line(Shape shape) {
  if (LAST)
    return line_of(shape, OTHERS ? ABOVE : TO_LEFT, blockIdx.x);
  int diagonal = blockIdx.x - shape.height;
  return diagonal < 0 || OTHERS == 1 ? line_of(shape, TO_LEFT, blockIdx.x)
                                     : line_of(shape, ABOVE_LEFT + diagonal % 2, diagonal / 2);
}

KERNEL __launch_bounds__(64, 8)
    follow_paths(Paths paths, u8 *volumes, Excess *checkpoints, Search search, Plane out) {
  __shared__ Stage stages[2][2];
  int index = threadIdx.x % 32, warp = threadIdx.x / 32, lanes = CEIL_DIV(paths.count, LANE_COSTS);
  Shape shape = paths.costs.shape;
  Lane lane(paths);
  Line line = own_line(shape);
  Half half = {line, CEIL_DIV(line.length, 2 * STEPS), warp == 1};
  i64 volume_bytes = paths.costs.pitch * shape.height * EXCESS_SCALE;
  i64 rows = LAST ? 0 : MIN(blockIdx.x, shape.height);
  checkpoints += (2 * rows * CEIL_DIV(shape.width, 2 * STEPS) +
                  (2 * (blockIdx.x - rows) + warp) * half.segments) *
                     lanes +
                 index;

  Path inward = {};
  Step next = request(stages[warp][0], paths, half, 0), step;
  for (int segment = 0; segment < half.segments; segment++) {
    Stage &stage = stages[warp][segment % 2];
    group_copies(), await_copies<0>(), __syncwarp();
    step = next;
    inward.lower();
    Excess checkpoint = inward.checkpoint(paths.p2 * BOTH);
    if (segment + 1 == half.segments)
      stage.checkpoint[index] = checkpoint;
    else
      next = request(stages[warp][1 - segment % 2], paths, half, segment + 1);
    if (lane.active)
      checkpoints[(i64)segment * lanes] = checkpoint;
    u32 penalty = penalty_before(step, stage, paths, half);
    UNROLLED
    for (int i = 0; i < STEPS; i++)
      inward.advance(lane, stage.costs[i][index], __shfl_sync(~0U, penalty, i));
  }

  Excess *met = stages[warp][half.segments % 2].checkpoint;
  met[index] = inward.checkpoint(paths.p2 * BOTH);
  __syncthreads();
  Path outward = Path::from(lane, stages[1 - warp][half.segments % 2].checkpoint[index]);
  __syncthreads();

  Excess *own_volume = (Excess *)(volumes + MAX(line.family - 1, 0) * volume_bytes) + index;
  asm volatile("" : "+l"(own_volume));
  for (int segment = half.segments - 1; segment >= 0; segment--) {
    __shared__ __align__(16) Excess others[2][MAX(OTHERS, 1)][STEPS][32];
    __shared__ Tile tiles[2];
    Stage &stage = stages[warp][segment % 2], &coming = stages[warp][1 - segment % 2];
    await_copies<0>(), __syncwarp();
    step = next;
    UNROLLED
    for (int j = 0; LAST && j < OTHERS; j++)
      request_pixels(others[warp][j], volumes + j * volume_bytes, shape, step);
    group_copies();
    if (segment > 0) {
      next = request(coming, paths, half, segment - 1);
      if (lane.active)
        copy_async(&coming.checkpoint[index], &checkpoints[(i64)(segment - 1) * lanes]);
    }
    group_copies();

    u32 penalty = penalty_before(step, stage, paths, half);
    Excess own[STEPS];
    inward = Path::from(lane, stage.checkpoint[index]);
    UNROLLED
    for (int i = 0; i < STEPS; i++)
      own[i] = inward.advance(lane, stage.costs[i][index], __shfl_sync(~0U, penalty, i));

    outward.lower();
    await_copies<1>(), __syncwarp();
    UNROLLED
    for (int i = STEPS - 1; i >= 0; i--) {
      Costs costs = stage.costs[i][index];
      Excess both = outward.advance(lane, costs, __shfl_sync(~0U, penalty, i + 1));
      UNROLLED
      for (int w = 0; w < Excess::WORDS; w++)
        both.words[w] += own[i].words[w];
      if constexpr (LAST) {
        Excess terms[OTHERS + 1] = {both};
        UNROLLED
        for (int j = 0; j < OTHERS; j++)
          terms[j + 1] = others[warp][j][i][index];
        Pairs sums = costs.pairs();
        UNROLLED
        for (int k = 0; k < PAIRS; k++)
          sums.at[k] *= 2 * (OTHERS + 1) * Costs::UNIT;
        Excess::add_all(sums, terms);
        tiles[warp].put(i, in_order(sums), PADDED ? paths.count : 32 * LANE_COSTS);
      } else {
        u32 offset = __shfl_sync(~0U, step.inside ? step.offset : ~0U, i);
        Excess *to = (Excess *)((u8 *)own_volume + (u64)offset * (16 * EXCESS_SCALE));
        __builtin_assume(__isGlobal(to));
        if (lane.active && offset != ~0U)
          *to = both;
      }
    }
    if constexpr (LAST) {
      __syncwarp();
      give_results(tiles[warp], half, segment, search, out);
    }
  }
}
