// In both kernels a block takes a row.
#include "pixel/stereo/winner.h"

// `scratch` is as large as `out`. Without it there is no check.
KERNEL check_winners(Plane in, Plane out, Plane scratch, int lowest) {
  const Winner *winners = ROW(Winner, in, blockIdx.x);
  u32 *claims = scratch.data ? ROW(u32, scratch, blockIdx.x) : nullptr;
  int width = out.shape.width;
  if (claims) {
    for (int x = threadIdx.x; x < width; x += BLOCK)
      claims[x] = ~0U;
    __syncthreads();
    for (int x = threadIdx.x; x < width; x += BLOCK) {
      int column = claimed_column(winners[x], x, lowest, width);
      if (column >= 0)
        atomicMin(&claims[column], winners[x].rank);
    }
    __syncthreads();
  }
  for (int x = threadIdx.x; x < width; x += BLOCK)
    ROW(f32, out, blockIdx.x)[x] = checked_disparity(winners[x], x, lowest, width, claims);
}

// A thread takes a span, and learns from the others what lies beyond its ends.
KERNEL fill_rows(Plane in, Plane out) {
  __shared__ f32 firsts[BLOCK], lasts[BLOCK];
  int share = CEIL_DIV(out.shape.width, BLOCK), start = threadIdx.x * share;
  int count = MIN(share, out.shape.width - start);
  const f32 *span = ROW(f32, in, blockIdx.x) + start;
  f32 first = unknown_disparity(), last = first, before = first, after = first;
  for (int x = 0; x < count; x++) {
    first = first == first ? first : span[x];
    last = span[x] == span[x] ? span[x] : last;
  }
  firsts[threadIdx.x] = first, lasts[threadIdx.x] = last;
  __syncthreads();
  for (int i = threadIdx.x - 1; i >= 0 && before != before; i--)
    before = lasts[i];
  for (int i = threadIdx.x + 1; i < BLOCK && after != after; i++)
    after = firsts[i];
  fill_span(ROW(f32, out, blockIdx.x) + start, span, count, before, after);
}
