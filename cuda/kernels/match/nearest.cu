// A block takes a query: it chooses the best groups, measures their rows, and sorts the best of
// those. Distances are small whole numbers, so choosing and sorting both go by counting.
#include "lanes.cuh"
#include "pixel/match/search.h"

constexpr int RUN = 8;

// Past the end of the list, a run holds ~0U.
SHARED void read_run(u32 (&run)[RUN], const u16 *values, int first, int count) {
  Run<TYPE_u16, RUN> packed = {};
  bool whole = first + RUN <= count;
  if (whole)
    *(uint4 *)packed.words = *(const uint4 *)(values + first);
#pragma unroll
  for (int i = 0; i < RUN; i++)
    run[i] = whole ? packed[i] : first + i < count ? values[first + i] : ~0U;
}

// For each value from a list's least, first how often it occurs and then how many are below it.
struct Counts {
  u32 *items, least;
  SHARED u32 &operator[](u32 value) const { return items[value - least]; }
};

template <class Visit>
SHARED void for_each(const u16 *values, int count, Visit visit) {
  for (int first = threadIdx.x * RUN; first < count; first += blockDim.x * RUN) {
    u32 run[RUN];
    read_run(run, values, first, count);
#pragma unroll
    for (u32 value : run)
      if (value != ~0U)
        visit(value);
  }
}

// Returns the k-th least value. Up to that, starts[v] becomes the number of values below v.
SHARED u32 kth_least(const u16 *values, int count, u32 k, Counts &starts) {
  __shared__ u32 least, most, found;
  if (threadIdx.x == 0)
    least = ~0U, most = 0;
  __syncthreads();
  u32 own_least = ~0U, own_most = 0;
  for_each(values, count,
           [&](u32 value) { own_least = min(own_least, value), own_most = max(own_most, value); });
  atomicMin(&least, own_least);
  atomicMax(&most, own_most);
  __syncthreads();
  starts.least = least;
  u32 last = most;
  for (u32 value = starts.least + threadIdx.x; value <= last; value += blockDim.x)
    starts[value] = 0;
  __syncthreads();
  for_each(values, count, [&](u32 value) { atomicAdd(&starts[value], 1); });
  __syncthreads();
  for (u32 value = starts.least + threadIdx.x, passed = 0, total; passed < k;
       value += blockDim.x, passed += total) {
    u32 own = value <= last ? starts[value] : 0, before = passed + sum_before_thread(own, &total);
    if (value <= last)
      starts[value] = before;
    if (before < k && before + own >= k)
      found = value;
  }
  __syncthreads();
  return found;
}

// The places of the k least values, in rising order. Ties go to the earlier place.
SHARED void choose(u32 *places, const u16 *values, int count, u32 k, Counts &starts) {
  u32 limit = kth_least(values, count, k, starts), room_for_ties = k - starts[limit];
  u32 all_below = 0, all_ties = 0;
  for (int first = threadIdx.x * RUN; all_below + min(all_ties, room_for_ties) < k;
       first += blockDim.x * RUN) {
    u32 run[RUN], own = 0, total; // Values below the limit count in the low half, ties in the high.
    read_run(run, values, first, count);
#pragma unroll
    for (u32 value : run)
      own += value < limit ? 1 : value == limit ? 1 << 16 : 0;
    u32 before = sum_before_thread(own, &total);
    u32 below = all_below + (before & 0xFFFF), ties = all_ties + (before >> 16);
    all_below += total & 0xFFFF, all_ties += total >> 16;
    if (!own)
      continue;
#pragma unroll
    for (int i = 0; i < RUN; i++) {
      if (run[i] < limit || (run[i] == limit && ties < room_for_ties))
        places[below + min(ties, room_for_ties)] = first + i;
      below += run[i] < limit, ties += run[i] == limit;
    }
  }
  __syncthreads();
}

// LANES neighbouring lanes share the work, and all get the result.
SHARED u32 distance(const u8 *a, const u8 *b, int bits) {
  u32 sum = 0;
#pragma unroll 4
  for (int piece = threadIdx.x % LANES; piece * 128 < bits; piece += LANES) {
    u32 own[4], other[4];
    read_piece<16>(own, 0, a + 16 * piece);
    read_piece<16>(other, 0, b + 16 * piece);
#pragma unroll
    for (int i = 0; i < 4; i++)
      sum += __popc((own[i] ^ other[i]) & descriptor_mask(bits, 4 * piece + i));
    if (LANES < 32)
      break;
  }
  return sum_of_lanes<LANES>(sum);
}

KERNEL __launch_bounds__(1024) nearest(const __grid_constant__ MatchSearch search) {
  extern __shared__ u32 shared_counts[];
  int query = blockIdx.x, bits = search.bits, k = search.k, shift = search.group_shift;
  Counts starts = {COUNTS_FIT ? shared_counts : LIST_OF(search.counts, query)};
  u32 *groups = LIST_OF(search.best_groups, query), *places = LIST_OF(search.best_rows, query);
  u16 *distances = LIST_OF(search.distances, query);

  int count = search.train.shape.height;
  bool all_groups = search.groups <= k;
  if (!all_groups) {
    choose(groups, LIST_OF(search.minima, query), search.groups, k, starts);
    count = ((k - 1) << shift) + min(1 << shift, count - (int)(groups[k - 1] << shift));
  }
  auto row_at = [&](u32 place) {
    return all_groups ? place : groups[place >> shift] << shift | place & (1 << shift) - 1;
  };

  const u8 *own = row_address<TYPE_u8>(search.queries, query);
#pragma unroll 4
  for (int first = 0; first < count; first += blockDim.x / LANES) {
    int place = min(first + (int)threadIdx.x / LANES, count - 1);
    u32 sum = distance(own, row_address<TYPE_u8>(search.train, row_at(place)), bits);
    if (threadIdx.x % LANES == 0 && first + threadIdx.x / LANES < count)
      distances[place] = sum;
  }
  __syncthreads();
  choose(places, distances, count, k, starts);

  if (threadIdx.x >= 32)
    return;
  for (int first = 0; first < k; first += 32) {
    bool busy = first + threadIdx.x < k;
    u32 place = places[busy ? first + threadIdx.x : 0], value = distances[place];
    u32 equal = __match_any_sync(~0U, busy ? value : ~0U);
    u32 rank = starts[value] + __popc(equal & (1U << threadIdx.x) - 1);
    __syncwarp();
    if (busy) {
      ROW(Match, search.out, query)[rank] = {(i32)row_at(place), (i32)value};
      if (equal >> threadIdx.x == 1)
        starts[value] = rank + 1;
    }
    __syncwarp();
  }
}
