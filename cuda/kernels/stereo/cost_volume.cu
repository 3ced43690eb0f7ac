// A block takes `tile` pixels of a row. A thread takes RUN disparities of PIXELS pixels at a time,
// which meet few pixels of the right view, and neighbouring threads write neighbouring bytes.
//
// With BITS the cost is the Hamming distance of pixels of so many bits; without, the matching cost.
// If COARSE, a byte of the result holds two disparities, the first in its low half.
// Where runs would not be 16 bytes, the tile passes through STAGING bytes of shared memory.
#include "pixel/stereo/cost.h"
#include "pixel/stereo/signature.h"

constexpr int PIXEL_BITS = BITS ? BITS : 8 * sizeof(Feature), WORDS = CEIL_DIV(PIXEL_BITS, 32);

// Each half coarsened, and moved to its nibble.
SHARED u32 coarse_pair(u32 pair, int nibble) {
  u32 coarse = __vminu2(pair, COARSE_BITS * 0x10001) & COARSE_BITS * 0x10001;
  return nibble ? coarse << 4 * nibble - 1 : coarse >> 1;
}

KERNEL cost_volume(Plane out, Plane left, Plane right, int lowest, int tile, int columns) {
  __shared__ __align__(16) u32 own[WORDS][TILE], other[WORDS][TILE + MAX_CHANNELS];
  __shared__ __align__(16) u8 staging[MAX(STAGING, 1)];
  int width = out.shape.width, count = ROUND_UP(out.shape.channels << COARSE, RUN),
      runs = count / RUN;
  int first = blockIdx.x % columns * tile, y = blockIdx.x / columns;
  int pixels = min(tile, width - first);
#pragma unroll 4
  for (int i = threadIdx.x; i < pixels + count - 1; i += blockDim.x) {
    int x = CLAMP((i64)first - lowest - (count - 1) + i, 0, width - 1);
#pragma unroll
    for (int word = 0; word < WORDS; word++) {
      other[word][i] = signature_word(ROW(u32, right, y), PIXEL_BITS, x, word);
      if (i < pixels)
        own[word][i] = signature_word(ROW(u32, left, y), PIXEL_BITS, first + i, word);
    }
  }
  __syncthreads();

  auto cost = [&](u32 a, u32 b) {
    if constexpr (!BITS)
      return matching_cost({own[0][a], own[WORDS - 1][a]}, {other[0][b], other[WORDS - 1][b]});
    int sum = 0;
#pragma unroll
    for (int word = 0; word < WORDS; word++)
      sum += __popc(own[word][a] ^ other[word][b]);
    return sum;
  };
  for (u32 item = threadIdx.x; item < CEIL_DIV(pixels, PIXELS) * runs; item += blockDim.x) {
    u32 x = item / runs * PIXELS, run = item % runs, farthest = x + (runs - 1 - run) * RUN;
    Run<TYPE_u8, (RUN >> COARSE)> costs[PIXELS] = {};
#pragma unroll
    for (int p = 0; p < PIXELS; p++) {
      auto cost_of = [&](int d) { return (u32)cost(x + p, farthest + RUN - 1 + p - d); };
#pragma unroll
      for (int d = 0; d < RUN; d++)
        if (!COARSE)
          costs[p].words[d / 4] += cost_of(d) << 8 * (d % 4);
        else if (d % 8 < 4)
          costs[p].words[d / 8] += coarse_pair(cost_of(d) + (cost_of(d + 4) << 16), d % 8);
    }
#pragma unroll
    for (int p = 0; p < PIXELS; p++) {
      int offset = (x + p) * out.shape.channels + (run * RUN >> COARSE);
      if (!STAGING && x + p < pixels)
        store(out, first * out.shape.channels + offset, y, costs[p]);
#pragma unroll
      for (int d = 0; STAGING && d < RUN; d++)
        if (run * RUN + d < out.shape.channels)
          staging[offset + d] = costs[p][d];
    }
  }
  if (STAGING) {
    __syncthreads();
    uint4 *to = (uint4 *)(ROW(u8, out, y) + first * out.shape.channels);
    for (int i = threadIdx.x; i < CEIL_DIV(pixels * out.shape.channels, 16); i += blockDim.x)
      to[i] = ((const uint4 *)staging)[i];
  }
}
