// Every block has WARPS warps.
#include "lanes.cuh"
#include "pixel/objects/distance.h"

typedef decltype(BITS_OF(Sample < WIDE ? TYPE_f64 : TYPE_f32 > ())) Cost;

// A thread for each column of each strip, in rows of whole warps.
KERNEL transpose_strips(Gaps gaps, Plane mask, Plane, int *) {
  int x = thread_x(), strip = thread_y(), lane = x % WORD_PIXELS, y = strip * STRIP_ROWS + lane;
  if (x - lane >= gaps.width || strip >= gaps.strips)
    return;
  u32 bits = y < mask.shape.height ? ~ROW(u32, mask, y)[x / WORD_PIXELS] : 0;
  // Swaps the off-diagonal quarters of ever smaller squares.
#pragma unroll
  for (int side = 16; side; side /= 2) {
    u32 other = __shfl_xor_sync(~0U, bits, side), low = ~0U / ((1U << side) + 1);
    bits = lane & side ? bits & ~low | other >> side & low : bits & low | other << side & ~low;
  }
  if (x < gaps.width)
    gaps.off[(i64)strip * gaps.width + x] = bits;
}

// A thread for each column and direction.
KERNEL scan_columns(Gaps gaps, Plane, Plane, int *) {
  constexpr int BATCH = 16;
  int x = thread_x();
  bool down = blockIdx.y;
  u32 gap = gaps.none, *out = down ? gaps.above : gaps.below;
  i64 stride = down ? gaps.width : -gaps.width, i = down ? x : (gaps.strips - 1LL) * gaps.width + x;
  for (int left = x < gaps.width ? gaps.strips : 0; left > 0; left -= BATCH, i += BATCH * stride) {
    u32 off[BATCH];
#pragma unroll
    for (int j = 0; j < BATCH; j++)
      off[j] = j < left ? gaps.off[i + j * stride] : 0;
#pragma unroll
    for (int j = 0; j < BATCH; j++) {
      if (j < left)
        out[i + j * stride] = gap;
      gap = down ? next_above(gaps, off[j], gap) : next_below(gaps, off[j], gap);
    }
  }
}

// The warp works together.
SHARED int best_column(Gaps gaps, Span span, int x, int y) {
  Cost least = ~(Cost)0;
  u32 best = ~0U;
#pragma unroll 4
  for (int c = span.first + threadIdx.x % 32; c <= span.last; c += 32) {
    u32 gap = gap_at(gaps, c, y);
    Cost cost = COST(Cost, METRIC, c - x, GAP_COST(Cost, METRIC, gap));
    if (cost < least)
      least = cost, best = c;
  }
  return least_of_lanes<32>(least == least_of_lanes<32>(least) ? best : ~0U);
}

// One or more warps for each row; the rows of a block share their gaps. Each lane looks at one
// anchor, and the warp searches for those in doubt.
KERNEL __launch_bounds__(32 * WARPS) find_anchors(Gaps gaps, Plane mask, Plane, int *anchors) {
  int y = blockIdx.x * blockDim.y + threadIdx.y, words = words_per_row(mask.shape);
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32, warps = blockDim.x / 32;
  int *best = anchors + (i64)y * words;
  for (int step = first_anchor_step(words); step; step /= 2) {
    for (i64 first = step - 1 + 2 * step * warp; first < words && y < mask.shape.height;
         first += 64LL * warps * step) {
      int word = MIN(first + 2LL * step * warps * lane, words), x = word * WORD_PIXELS;
      Span span = {};
      if (word < words)
        span = anchor_candidates(best, gaps.width, word, step, gap_at(gaps, x, y));
      for (u32 rest = __ballot_sync(~0U, span.first < span.last); rest; rest &= rest - 1) {
        int owner = __ffs(rest) - 1;
        Span shared = {__shfl_sync(~0U, span.first, owner), __shfl_sync(~0U, span.last, owner)};
        int column = best_column(gaps, shared, __shfl_sync(~0U, x, owner), y);
        span.first = lane == owner ? column : span.first;
      }
      if (word < words)
        best[word] = span.first;
    }
    __syncthreads();
  }
}

// The least cost of the lane's pixel. Each lane fetches one column for all to try.
SHARED Cost least_cost(Gaps gaps, Span span, int x, int y) {
  constexpr int BATCH = 8;
  __shared__ __align__(16) Cost gap_costs[WARPS][32];
  Cost least = ~(Cost)0, *fetched = gap_costs[threadIdx.y];
  for (int first = span.first; first <= span.last; first += 32) {
    u32 gap =
        first + (int)threadIdx.x <= span.last ? gap_at(gaps, first + threadIdx.x, y) : gaps.none;
    __syncwarp();
    fetched[threadIdx.x] = GAP_COST(Cost, METRIC, gap);
    __syncwarp();
#pragma unroll
    for (int i = 0; i < 32; i++) {
      if (i % BATCH == 0 && first + i > span.last)
        break;
      least = min(least, COST(Cost, METRIC, x - first - i, fetched[i]));
    }
  }
  return least;
}

// A warp for each WARP_WORDS words of a row. The warps of a block lie above one another, and so
// share their gaps.
KERNEL __launch_bounds__(32 * WARPS) measure_words(Gaps gaps, Plane mask, Plane out, int *anchors) {
  int words = words_per_row(mask.shape), across = CEIL_DIV(words, WARP_WORDS);
  int first = blockIdx.x % across * WARP_WORDS, y = blockIdx.x / across * WARPS + threadIdx.y;
  if (y >= mask.shape.height)
    return;
  int own = MIN(first + (int)threadIdx.x % WARP_WORDS, words - 1);
  Span spans = between_anchors(anchors + (i64)y * words, gaps.width, own, own + 1);
  u32 any_on = __ballot_sync(~0U, mask_word(mask, own, y));
  for (int i = 0; i < MIN(words - first, WARP_WORDS); i++) {
    int x = (first + i) * WORD_PIXELS + threadIdx.x;
    f32 distance = 0;
    if (any_on >> i & 1) {
      Span span = {__shfl_sync(~0U, spans.first, i), __shfl_sync(~0U, spans.last, i)};
      distance = distance_of((Metric)METRIC, least_cost(gaps, span, x, y), gaps.none);
    }
    if (x < gaps.width)
      ROW(f32, out, y)[x] = distance;
  }
}
