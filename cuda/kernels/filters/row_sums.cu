// A block keeps the table of a strip of one row in shared memory. A warp has a stretch of it.
#include "pixel/filters/row_sums.h"
#include "tile.cuh"

constexpr Type TYPE = Input0::TYPE;
typedef Sample<TYPE> T;
constexpr int READ = 16 / sizeof(T);

#define FOR_EACH(i) _Pragma("unroll") for (int i = 0; i < EACH; i++)

KERNEL __launch_bounds__(MAX_THREADS) row_sums(Plane out, int width, int strips, int strip_samples,
                                               const __grid_constant__ Input0 in) {
  extern __shared__ __align__(16) u8 shared[];
  int left = tile_column(strips) * strip_samples, y = tile_row(strips), step = Input0::CHANNELS;
  int samples = MIN(strip_samples, row_samples(out.shape) - left);
  int end = samples + (width - 1) * step; // Of the entries that are needed.
  Run<TYPE, READ> runs[EACH / READ];
  auto start = [](int i) { return (int)(i * blockDim.x + threadIdx.x) * READ; };
#pragma unroll
  for (int i = 0; i < EACH / READ; i++)
    runs[i] = in.read<READ>(left + MIN(start(i), (end - 1) & -READ), y);
#pragma unroll
  for (int i = 0; i < EACH / READ; i++)
    put_vector<4>((u32 *)((T *)shared + start(i)), runs[i].words);

  int first = threadIdx.x / 32 * 32 * EACH + threadIdx.x % 32;
  T *own = (T *)shared + first, sums[EACH] = {}, entries[EACH];
  const T *tapped = own;
  for (int count = width;; count /= 4, step *= 4) {
    __syncthreads();
    if (first < samples)
#pragma unroll 1
      for (int tap = 0; tap < taps_at_level(count); tap++, tapped += step)
        FOR_EACH(i) sums[i] += tapped[32 * i];
    if (is_last_level(count))
      break;
    end -= 3 * step;
    if (first < end)
      FOR_EACH(i) entries[i] = SUM_OF_FOUR(own + 32 * i, step);
    __syncthreads();
    if (first < end)
      FOR_EACH(i) own[32 * i] = entries[i];
  }
  FOR_EACH(i) if (first + 32 * i < samples) ROW(T, out, y)[left + first + 32 * i] = sums[i];
}
