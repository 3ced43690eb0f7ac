#include "ops/stereo/search.h"

SHARED void choose_among(Winner *winners, Search search, const u16 *costs, int pixels, int count) {
  search.count = count;
  for (int x = 0; x < pixels; x++, costs += search.count) {
    // In two passes, which keeps all to 16 bits.
    u16 least = 0xFFFF, index = 0xFFFF, cheap = 0;
#pragma GCC unroll 1
    for (int i = 0; i < search.count; i++)
      least = MIN(least, costs[i]);
    u16 limit = MIN(rival_limit(search, least), 0xFFFF);
#pragma GCC unroll 1
    for (u16 i = 0; i < (u16)search.count; i++) {
      u16 candidate = i | -(costs[i] != least);
      index = MIN(index, candidate);
      cheap += costs[i] < limit;
    }
    winners[x] = winner_among(search, costs, rank_of(least, index), cheap);
  }
}

VECTORISED void choose_winners(Winner *winners, Search search, const u16 *costs, int pixels) {
  WITH_CONSTANT(choose_among, search.count, 16, 32, 64, search.count, winners, search, costs,
                pixels);
}
