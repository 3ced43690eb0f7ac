// Choosing winners from costs that a warp has laid out in shared memory.
#pragma once
#include "lanes.cuh"
#include "pixel/stereo/winner.h"

// The u16 costs of PIXELS pixels. Each of TEAM lanes puts in SHARE disparities of every pixel, and
// then GROUP lanes take a pixel.
template <int PIXELS, int SHARE, int TEAM = 32>
struct alignas(16) CostTile {
  static constexpr int GROUP = TEAM / PIXELS, PIECES = TEAM * SHARE / 8 / GROUP;
  u16 costs[PIXELS][TEAM * SHARE + 8 * GROUP]; // The padding spreads the groups over the banks.

  SHARED static int own_pixel() { return threadIdx.x % TEAM / GROUP; }
  SHARED static int member() { return threadIdx.x % GROUP; }

  struct alignas(MIN(2 * SHARE, 16)) Share {
    u32 pairs[SHARE / 2];
  };

  // Costs past the first `count` become 65,535.
  SHARED void put(int pixel, Share share, int count) {
    int lane = threadIdx.x % TEAM, left = count - lane * SHARE;
#pragma unroll
    for (int k = 0; k < SHARE / 2; k++)
      share.pairs[k] |= count == TEAM * SHARE || 2 * k + 1 < left ? 0
                        : 2 * k < left                            ? 0xFFFF0000
                                                                  : ~0U;
    ((Share *)costs[pixel])[lane] = share;
  }

  // Calls visit(pair of costs, index of the first, less 8 * member()) on this lane's share.
  template <class Visit>
  SHARED void each_pair(Visit visit) const {
#pragma unroll
    for (int i = 0; i < PIECES; i++) {
      uint4 piece = ((const uint4 *)costs[own_pixel()])[i * GROUP + member()];
      int index = 8 * GROUP * i;
      visit(piece.x, index), visit(piece.y, index + 2);
      visit(piece.z, index + 4), visit(piece.w, index + 6);
    }
  }

  // Of own_pixel(). The whole warp calls it.
  SHARED Winner winner(Search search) const {
    u32 key = ~0U, cheap = 0;
    each_pair([&](u32 pair, int index) {
      key = __vimin3_u32(key, pair * 0x10000 + index, (pair & 0xFFFF0000) | index + 1);
    });
    key = least_of_lanes<GROUP>(key + 8 * member());
    if (search.uniqueness) {
      u32 limits = min(rival_limit(search, key >> 16), 0xFFFF) * 0x10001;
      each_pair(
          [&](u32 pair, int) { cheap += __vminu2(limits - __vminu2(pair, limits), 0x10001); });
      cheap = sum_of_lanes<GROUP>(cheap);
    }
    return winner_among(search, costs[own_pixel()], rank_of(key >> 16, key & 0xFFFF),
                        cheap * 0x10001 >> 16);
  }
};
