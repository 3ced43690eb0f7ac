// Block matching. A warp walks down `rows` rows of PIXELS columns with their sums in registers. At
// each step it runs a sum along the difference between the row that enters and the row that leaves.
#include "pixel/stereo/cost.h"
#include "stereo/winners.cuh"

constexpr int WORDS = LANE_COSTS / 4;
typedef Run<TYPE_u8, LANE_COSTS> Costs;
typedef CostTile<PIXELS, LANE_COSTS> Tile;

// Keeps the bytes of a sum of two costs less two others from borrowing.
constexpr u32 BIAS = 0x80808080;
static_assert(2 * MAX_COST < 0x80);

SHARED Costs read_costs(const u8 *row, u32 offset) {
  constexpr int PIECE = MIN(LANE_COSTS, 16);
  Costs costs;
  UNROLLED
  for (int i = 0; i < LANE_COSTS / PIECE; i++)
    read_piece<PIECE>(costs.words, i, row + offset + i * PIECE);
  return costs;
}

// A pair may borrow from its other half, as a later sum gives that back.
SHARED void add_biased(Tile::Share &sums, int word, u32 bytes) {
  sums.pairs[2 * word] += __byte_perm(bytes, 0, 0x4140) - (BIAS & 0xFF00FF);
  sums.pairs[2 * word + 1] += __byte_perm(bytes, 0, 0x4342) - (BIAS & 0xFF00FF);
}

KERNEL __launch_bounds__(32 * WARPS)
    match_blocks(Plane costs, Search search, int radius, int rows, Plane out) {
  __shared__ Tile tiles[WARPS];
  Tile &tile = tiles[threadIdx.x / 32];
  int width = out.shape.width, height = out.shape.height;
  u32 strips = CEIL_DIV(width, WARPS * PIXELS);
  int x = (blockIdx.x % strips * WARPS + threadIdx.x / 32) * PIXELS,
      top = blockIdx.x / strips * rows;
  if (x >= width)
    return;
  u32 own = MIN(threadIdx.x % 32 * LANE_COSTS, costs.shape.channels - LANE_COSTS);
  auto column = [&](int i) { return CLAMP(x + i, 0, width - 1) * costs.shape.channels + own; };

  Tile::Share sums[PIXELS] = {};
  auto step = [&](int y, auto leaves) {
    const u8 *entering = ROW(u8, costs, CLAMP(y + radius, 0, height - 1));
    const u8 *leaving = ROW(u8, costs, MAX(y - radius - 1, 0));
    auto change = [&](u32 offset) {
      Costs in = read_costs(entering, offset),
            gone = leaves ? read_costs(leaving, offset) : Costs{};
      UNROLLED
      for (int w = 0; w < WORDS; w++)
        in.words[w] -= gone.words[w];
      return in;
    };
    Costs steps[PIXELS];
    UNROLLED
    for (int p = 0; p < PIXELS; p++) {
      Costs ahead = change(column(p + radius)),
            behind = p ? change(column(p - radius - 1)) : Costs{};
      UNROLLED
      for (int w = 0; w < WORDS; w++)
        steps[p].words[w] = BIAS + ahead.words[w] - behind.words[w];
    }
    Tile::Share across = {};
#pragma unroll 4
    for (int i = -radius; i < radius; i += 2) {
      Costs a = change(column(i)), b = change(column(i + 1));
      UNROLLED
      for (int w = 0; w < WORDS; w++)
        add_biased(across, w, BIAS + a.words[w] + b.words[w]);
    }
    UNROLLED
    for (int p = 0; p < PIXELS; p++)
      UNROLLED
    for (int k = 0; k < 2 * WORDS; k++) {
      if (k % 2 == 0)
        add_biased(across, k / 2, steps[p].words[k / 2]);
      sums[p].pairs[k] += across.pairs[k];
    }
  };

  for (int y = top - 2 * radius; y < MIN(top + rows, height); y++) {
    step(y, y > top);
    if (y < top)
      continue;
    UNROLLED
    for (int p = 0; p < PIXELS; p++)
      tile.put(p, sums[p], search.count);
    __syncwarp();
    Winner winner = tile.winner(search);
    if (tile.member() == 0 && x + tile.own_pixel() < width)
      ROW(Winner, out, y)[x + tile.own_pixel()] = winner;
    __syncwarp();
  }
}
