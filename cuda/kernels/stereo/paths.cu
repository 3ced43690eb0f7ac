// Semi-global aggregation. Memory would bound it, so a line's two paths are summed on the chip.
//
// A block takes a line, and each of its two teams of LANES lanes one half. A team first follows its
// path inwards, and keeps only a checkpoint for each segment of STEPS pixels. At the middle the
// teams swap paths. On the way out, each segment's inward path is made again from its checkpoint.
//
// The OTHERS, families that are not the LAST, each store a volume of Excess. The last adds them to
// its own, and gives the sums or, from COARSE costs, the winners.
#include "async_copy.cuh"
#include "stereo/path.cuh"
#include "stereo/winners.cuh"

constexpr int THREADS = 2 * LANES;

SHARED int own_lane() { return threadIdx.x % LANES; }
SHARED u32 from_lane(u32 value, int lane) { return __shfl_sync(~0U, value, lane, LANES); }

// A team's half of a line. Its steps count inwards, and some of the first may lie outside.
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

// Between a step and the one before it.
struct Link {
  const u32 *edges;
  bool exists;

  SHARED static Link before(int step, const Paths &paths, const Half &half) {
    Point point = half.point(step - half.second);
    return {left_edges(paths.features, point.y) + point.x,
            half.has(step - half.second) && is_linked(&half.line, point)};
  }

  SHARED u32 penalty(const Paths &paths, const Half &half, const u32 &own_edges) const {
    return exists * BOTH * (COARSE ? jump_penalty(&paths, half.line.family, own_edges) : paths.p2);
  }
};

// Lane i knows step i of a segment.
struct Step {
  u32 offset; // Of its costs, in pieces of 16 bytes.
  bool inside;
  Link link;
};

// What the threads read for a segment, a segment ahead.
struct alignas(16) Stage {
  Costs costs[STEPS][THREADS];
  Excess checkpoint[THREADS];
  u32 edges[THREADS];
};

// A volume of Excess is laid out as the costs are, and larger by this factor.
constexpr int EXCESS_SCALE = sizeof(Excess) / sizeof(Costs);

template <class Share>
SHARED void request_pixels(Share (&to)[STEPS][THREADS], const u8 *volume, Shape costs, Step step) {
  constexpr int PIECES = LANES * sizeof(Share) / 16, SCALE = sizeof(Share) / sizeof(Costs);
  static_assert(STEPS * PIECES % LANES == 0);
  UNROLLED
  for (int first = 0; first < STEPS * PIECES; first += LANES) {
    int pixel = first / PIECES + own_lane() / PIECES, piece = first % PIECES + own_lane() % PIECES;
    u64 offset = from_lane(step.offset, pixel);
    if (!PADDED || piece < costs.channels / 16 * SCALE)
      copy_async((uint4 *)&to[pixel][threadIdx.x - own_lane()] + piece,
                 (const uint4 *)(volume + 16 * piece + offset * (16 * SCALE)));
  }
}

SHARED Step request(Stage &stage, const Paths &paths, const Half &half, int segment) {
  int number = segment * STEPS + own_lane() % STEPS;
  Point point = half.point(number);
  u32 row = paths.costs.pitch / 16, pixel = paths.costs.shape.channels / 16;
  Step step = {point.y * row + point.x * pixel, half.has(number),
               Link::before(number, paths, half)};
  request_pixels(stage.costs, paths.costs.data, paths.costs.shape, step);
  if (COARSE)
    copy_async(&stage.edges[threadIdx.x], step.link.edges);
  return step;
}

typedef CostTile<STEPS, LANE_COSTS, LANES> Tile;

// Of all paths, in the order of the disparities.
SHARED Tile::Share sums_of(Costs costs, const Excess (&families)[OTHERS + 1]) {
  Pairs pairs = costs.pairs();
  UNROLLED
  for (int k = 0; k < PAIRS; k++)
    pairs.at[k] *= 2 * (OTHERS + 1) * Costs::UNIT;
  Excess::add_all(pairs, families);
  Tile::Share share;
  UNROLLED
  for (int k = 0; k < PAIRS; k += 2) {
    share.pairs[k / 2] = __byte_perm(pairs.at[k], pairs.at[k + 1], 0x5410);
    share.pairs[(k + PAIRS) / 2] = __byte_perm(pairs.at[k], pairs.at[k + 1], 0x7632);
  }
  return share;
}

SHARED void write_winners(const Tile &tile, const Half &half, int segment, Search search,
                          Plane out) {
  int step = segment * STEPS + tile.own_pixel();
  Point point = half.point(step);
  Winner winner = tile.winner(search);
  if (half.has(step) && tile.member() == 0)
    ROW(Winner, out, point.y)[point.x] = winner;
}

// RUN sums at a time, as far as a pixel's are aligned.
SHARED void write_sums(const Tile &tile, const Half &half, int segment, Plane out) {
  constexpr int RUNS = LANES * LANE_COSTS / RUN, SPREAD = MIN(RUNS, LANES);
  struct alignas(2 * RUN) Sums {
    u16 at[RUN];
  };
  int step = segment * STEPS + own_lane() % STEPS, count = out.shape.channels;
  Point own = half.point(step);
  UNROLLED
  for (int first = 0; first < STEPS; first += LANES / SPREAD) {
    int pixel = first + own_lane() / SPREAD, y = from_lane(half.has(step) ? own.y : -1, pixel);
    Sums *to = (Sums *)(ROW(u16, out, y) + from_lane(own.x * count, pixel));
    UNROLLED
    for (int i = own_lane() % SPREAD, done = 0; done < RUNS; done += SPREAD)
      if (y >= 0 && (i + done) * RUN < count)
        to[i + done] = ((const Sums *)tile.costs[pixel])[i + done];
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

KERNEL __launch_bounds__(THREADS, 512 / THREADS)
    follow_paths(Paths paths, u8 *volumes, Excess *checkpoints, Search search, Plane out) {
  __shared__ Stage stages[2];
  int thread = threadIdx.x, team = thread / LANES, lanes = CEIL_DIV(paths.count, LANE_COSTS);
  Shape shape = paths.costs.shape;
  Lane lane(paths);
  Line line = own_line(shape);
  Half half = {line, CEIL_DIV(line.length, 2 * STEPS), team == 1};
  i64 rows = LAST ? 0 : MIN(blockIdx.x, shape.height); // Among the earlier blocks.
  i64 earlier = 2 * rows * CEIL_DIV(shape.width, 2 * STEPS) +
                (2 * (blockIdx.x - rows) + team) * half.segments;
  checkpoints += earlier * lanes + own_lane();

  Link middle = Link::before(half.segments * STEPS, paths, half);
  Step next = request(stages[0], paths, half, 0), step;
  u32 outer_penalty = middle.penalty(paths, half, *middle.edges);
  Path inward = {};
  for (int segment = 0; segment < half.segments; segment++) {
    Stage &stage = stages[segment % 2];
    group_copies(), await_copies<0>(), __syncwarp();
    step = next;
    inward.lower();
    Excess checkpoint = inward.checkpoint(paths.p2 * BOTH);
    if (segment + 1 == half.segments)
      stage.checkpoint[thread] = checkpoint;
    else
      next = request(stages[1 - segment % 2], paths, half, segment + 1);
    if (lane.active)
      checkpoints[(i64)segment * lanes] = checkpoint;
    u32 penalty = step.link.penalty(paths, half, stage.edges[thread]);
    UNROLLED
    for (int i = 0; i < STEPS; i++)
      inward.advance(lane, stage.costs[i][thread], from_lane(penalty, i));
  }

  Excess *met = stages[half.segments % 2].checkpoint;
  met[thread] = inward.checkpoint(paths.p2 * BOTH);
  __syncthreads();
  Path outward = Path::from(lane, met[thread ^ LANES]);
  __syncthreads();

  i64 volume_bytes = paths.costs.pitch * shape.height * EXCESS_SCALE;
  Excess *own_volume = (Excess *)(volumes + MAX(line.family - 1, 0) * volume_bytes) + own_lane();
  asm volatile("" : "+l"(own_volume));
  for (int segment = half.segments - 1; segment >= 0; segment--) {
    __shared__ __align__(16) Excess others[MAX(OTHERS, 1)][STEPS][THREADS];
    __shared__ Tile tiles[2];
    Stage &stage = stages[segment % 2], &coming = stages[1 - segment % 2];
    await_copies<0>(), __syncwarp();
    step = next;
    UNROLLED
    for (int j = 0; LAST && j < OTHERS; j++)
      request_pixels(others[j], volumes + j * volume_bytes, shape, step);
    group_copies();
    if (segment > 0) {
      next = request(coming, paths, half, segment - 1);
      if (lane.active)
        copy_async(&coming.checkpoint[thread], &checkpoints[(i64)(segment - 1) * lanes]);
    }
    group_copies();

    u32 penalty = step.link.penalty(paths, half, stage.edges[thread]);
    Excess own[STEPS];
    inward = Path::from(lane, stage.checkpoint[thread]);
    UNROLLED
    for (int i = 0; i < STEPS; i++)
      own[i] = inward.advance(lane, stage.costs[i][thread], from_lane(penalty, i));

    outward.lower();
    await_copies<1>(), __syncwarp();
    UNROLLED
    for (int i = STEPS - 1; i >= 0; i--) {
      Costs costs = stage.costs[i][thread];
      Excess both = outward.advance(lane, costs, outer_penalty);
      outer_penalty = from_lane(penalty, i);
      UNROLLED
      for (int w = 0; w < Excess::WORDS; w++)
        both.words[w] += own[i].words[w];
      if constexpr (LAST) {
        Excess terms[OTHERS + 1] = {both};
        UNROLLED
        for (int j = 0; j < OTHERS; j++)
          terms[j + 1] = others[j][i][thread];
        tiles[team].put(i, sums_of(costs, terms), PADDED ? paths.count : LANES * LANE_COSTS);
      } else {
        u32 offset = from_lane(step.inside ? step.offset : ~0U, i);
        Excess *to = (Excess *)((u8 *)own_volume + (u64)offset * (16 * EXCESS_SCALE));
        __builtin_assume(__isGlobal(to));
        // Idle lanes fill the last piece, which is read whole.
        if ((!PADDED || own_lane() * sizeof(Costs) < shape.channels) && offset != ~0U)
          *to = both;
      }
    }
    if constexpr (LAST) {
      __syncwarp();
      if constexpr (COARSE)
        write_winners(tiles[team], half, segment, search, out);
      else
        write_sums(tiles[team], half, segment, out);
    }
  }
}
