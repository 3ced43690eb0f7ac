// One path of semi-global aggregation, in the registers of LANES lanes: a warp, or half of one.
//
// A lane holds LANE_COSTS disparities as 16-bit pairs. Pair k has its disparities k and k + PAIRS,
// so that a pair's neighbours are other pairs. PADDED says that the lanes have room for more
// disparities than there are, COARSE that costs are nibbles, and WIDE that p2 is over 127.
#pragma once
#include "lanes.cuh"
#include "pixel/stereo/paths.h"

constexpr int PAIRS = LANE_COSTS / 2;
constexpr u32 BOTH = 0x10001, OUT_OF_RANGE = 0x2000;
// A step adds at most a plain cost to the least, which is taken away again after STEPS of them.
static_assert(MAX_PENALTY < OUT_OF_RANGE &&
              (STEPS + 1) * 0xFF + 2 * (MAX_PENALTY + OUT_OF_RANGE) <= 0xFFFF);

struct Pairs {
  u32 at[PAIRS];
};

// A lane's share of a pixel's plain costs, as it lies in memory.
struct alignas(MIN(LANE_COSTS >> COARSE, 16)) Costs {
  static constexpr int BYTES = LANE_COSTS >> COARSE, WORDS = CEIL_DIV(BYTES, 4);
  Sample<BYTES == 2 ? TYPE_u16 : TYPE_u32> words[WORDS];

  // In units of UNIT. Multiplications stand in for masks, as they run beside the minima.
  static constexpr u32 UNIT = COARSE ? 2 : 1;
  SHARED Pairs pairs() const {
    constexpr int PER_HALF = 2 << COARSE;
    Pairs pairs;
    UNROLLED
    for (int k = 0; k < PAIRS; k += PER_HALF) {
      int half = k / PER_HALF;
      u32 both = BYTES == 2   ? __byte_perm(words[0], 0, 0x4140)
                 : BYTES == 4 ? words[0]
                              : __byte_perm(words[half / 2], words[(half + WORDS) / 2],
                                            half % 2 ? 0x7632 : 0x5410);
      u32 *to = &pairs.at[k];
      to[1] = COARSE ? both >> 4 & 0x0F0F0F0F : __byte_perm(both, 0, 0x4341);
      to[0] = both - to[1] * (COARSE ? 0x10 : 0x100);
      UNROLLED
      for (int i = 0; COARSE && PAIRS > 2 && i < 2; i++) {
        to[i + 2] = __byte_perm(to[i], 0, 0x4341);
        to[i] -= to[i + 2] * 0x100;
      }
    }
    return pairs;
  }
};

// By how much a path's costs exceed the plain ones, or the sum of two such.
struct alignas(MIN(LANE_COSTS << WIDE, 16)) Excess {
  static constexpr int WORDS = PAIRS >> !WIDE;
  u32 words[WORDS];

  // Of the pairs less `base`.
  SHARED static Excess of(Pairs pairs, u32 base) {
    Excess excess;
    UNROLLED
    for (int i = 0; i < WORDS; i++)
      excess.words[i] =
          WIDE ? pairs.at[i] - base : pairs.at[2 * i] + 0x100 * pairs.at[2 * i + 1] - 0x101 * base;
    return excess;
  }

  // Bytes are added as whole words, less what the odd ones put there.
  template <int COUNT>
  SHARED static void add_all(Pairs &sums, const Excess (&terms)[COUNT]) {
    UNROLLED
    for (int i = 0; i < WORDS; i++) {
      u32 whole = 0, odd = 0;
      UNROLLED
      for (int j = 0; j < COUNT; j++)
        whole += terms[j].words[i], odd += __byte_perm(terms[j].words[i], 0, 0x4341);
      if constexpr (WIDE)
        sums.at[i] += whole;
      else
        sums.at[2 * i] += whole - 0x100 * odd, sums.at[2 * i + 1] += odd;
    }
  }
};

// Keeps the compiler from working a value out afresh at each use.
SHARED u32 held(u32 value) {
  asm volatile("" : "+r"(value));
  return value;
}

// What a lane knows of its place among the disparities.
struct Lane {
  u32 p1, p1_from_below, p1_from_above;
  Pairs beyond; // OUT_OF_RANGE past the last disparity.
  u32 upper;    // All ones in the upper half of a warp.
  bool active;

  SHARED Lane(const Paths &paths) {
    int lane = threadIdx.x % LANES, left = paths.count - lane * LANE_COSTS;
    p1 = paths.p1 * BOTH;
    p1_from_below = held(p1 + (lane == 0 ? OUT_OF_RANGE : 0));
    p1_from_above = held(p1 + (lane == LANES - 1 ? OUT_OF_RANGE << 16 : 0));
    upper = held(threadIdx.x % 32 < 16 ? 0 : ~0U);
    active = !PADDED || left > 0;
    UNROLLED
    for (int k = 0; k < PAIRS; k++)
      beyond.at[k] = PADDED ? held(((k >= left) | (k + PAIRS >= left) << 16) * OUT_OF_RANGE) : 0;
  }

  SHARED u32 least_of_all(u32 value) const {
#if __CUDA_ARCH__ >= 800
    if (LANES == 16) {
      // Complemented, the upper half's values are the greatest.
      u32 lower = __reduce_min_sync(~0U, value ^ upper);
      u32 complement = __reduce_max_sync(~0U, value ^ upper);
      return (lower & ~upper) | (~complement & upper);
    }
#endif
    return least_of_lanes<LANES>(value);
  }
};

struct Path {
  Pairs costs;
  u32 least; // In both halves, as are penalties.

  SHARED Excess advance(const Lane &lane, Costs plain, u32 p2) {
    const u32 *from = costs.at;
    u32 below =
        __byte_perm(__shfl_up_sync(~0U, from[PAIRS - 1], 1, LANES), from[PAIRS - 1], 0x5432);
    u32 above = __byte_perm(from[0], __shfl_down_sync(~0U, from[0], 1, LANES), 0x5432);
    u32 jump = least + p2, lowest = ~0U;
    Pairs best, next = plain.pairs();
    UNROLLED
    for (int k = 0; k < PAIRS; k++) {
      u32 near = k == 0          ? __viaddmin_u16x2(below, lane.p1_from_below, from[k])
                 : k < PAIRS - 1 ? __viaddmin_u16x2(from[k - 1], lane.p1, from[k])
                                 : __viaddmin_u16x2(above, lane.p1_from_above, from[k]);
      u32 other = from[k < PAIRS - 1 ? k + 1 : k - 1] + lane.p1;
      best.at[k] = __vimin3_u16x2(near, other, jump);
      next.at[k] = next.at[k] * Costs::UNIT + best.at[k] + lane.beyond.at[k];
      if (k % 2)
        lowest = k == 1 ? __vminu2(next.at[0], next.at[1])
                        : __vimin3_u16x2(lowest, next.at[k - 1], next.at[k]);
    }
    Excess excess = Excess::of(best, least);
    costs = next;
    least = lane.least_of_all(__vminu2(lowest, __byte_perm(lowest, 0, 0x1032)));
    return excess;
  }

  SHARED void lower() {
    UNROLLED
    for (int k = 0; k < PAIRS; k++)
      costs.at[k] -= least;
    least = 0;
  }

  // Nothing over p2 above the least can matter.
  SHARED Excess checkpoint(u32 p2) const {
    Pairs above;
    UNROLLED
    for (int k = 0; k < PAIRS; k++)
      above.at[k] = __vminu2(costs.at[k] - least, p2);
    return Excess::of(above, 0);
  }

  SHARED static Path from(const Lane &lane, Excess checkpoint) {
    Path path = {lane.beyond, 0};
    if (lane.active)
      Excess::add_all<1>(path.costs, {checkpoint});
    return path;
  }
};
