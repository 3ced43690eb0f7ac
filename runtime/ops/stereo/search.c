#include "ops/stereo/search.h"

VECTORISED void choose_winners(Winner *winners, Search search, const u16 *costs, int pixels) {
  for (int x = 0; x < pixels; x++, costs += search.count) {
    u32 rank = ~0U;
    for (int i = 0; i < search.count; i++)
      rank = MIN(rank, rank_of(costs[i], i));
    u16 cheap = 0, limit = MIN(rival_limit(search, rank_cost(rank)), 0xFFFF);
    for (int i = 0; search.uniqueness && i < search.count; i++)
      cheap += costs[i] < limit;
    winners[x] = winner_among(search, costs, rank, cheap);
  }
}
