#include "ops/stereo/search.h"

VECTORISED void choose_winners(Winner *winners, Search search, const u16 *costs, int pixels) {
  for (int x = 0; x < pixels; x++, costs += search.count) {
    // In two passes, which keeps all to 16 bits.
    u16 least = 0xFFFF, index = 0xFFFF, cheap = 0;
    for (int i = 0; i < search.count; i++)
      least = MIN(least, costs[i]);
    u16 limit = MIN(rival_limit(search, least), 0xFFFF);
    for (u16 i = 0; i < (u16)search.count; i++) {
      u16 candidate = i | -(costs[i] != least);
      index = MIN(index, candidate);
      cheap += costs[i] < limit;
    }
    winners[x] = winner_among(search, costs, rank_of(least, index), cheap);
  }
}
