// A block counts in shared memory, in COPIES copies so that a warp's lanes keep to their own banks.
// Where the counters of all channels do not fit, each row of blocks takes a slice of them.
#include "measures/report.cuh"
#include "measures/visit.cuh"
#include "pixel/measures/bins.h"

SHARED u32 bin_of(const Bins &bins, int low, T sample) {
  if constexpr (BINNING == BY_TOP_BITS)
    return (u32)(sample - (int)LOWEST(T)) >> SHIFT;
  else
    return BINNING == BY_SHIFT ? shifted_bin(bins, low, sample) : scaled_bin(bins, sample);
}

KERNEL __launch_bounds__(THREADS)
    histogram(Report report, Shape shape, int threads, const __grid_constant__ ChannelBins bins,
              int slice, const __grid_constant__ Input0 in, const __grid_constant__ Input1 mask) {
  extern __shared__ u32 counters[];
  for (int i = threadIdx.x; i < slice * COPIES; i += THREADS)
    counters[i] = 0;
  __syncthreads();

  int count = BINNING == BY_TOP_BITS ? 1 << (8 * sizeof(T) - SHIFT) : bins.of[0].count;
  int first = SLICED ? blockIdx.y * slice : 0, low = (int)bins.of[0].low;
  int own = (WIDE ? thread_x() % Input0::CHANNELS * count : 0) - first;
  u32 *copy = counters + threadIdx.x % COPIES;
  if (thread_x() < threads)
    visit<MASKED>(
        shape, thread_x(), threads, in, mask,
        [&](int channel, T sample, bool taken) {
          u32 bin = bin_of(bins.of[BINNING == BY_SCALE ? channel : 0], low, sample);
          u32 index = own + channel * count + bin;
          // What is not counted goes past the slice, which costs less than a branch.
          index = taken && (BINNING == BY_TOP_BITS || bin < count) ? index : slice;
          atomicAdd(&copy[(SLICED ? MIN(index, slice) : index) * COPIES], 1);
        },
        [](int) {});
  __syncthreads();

  for (int i = threadIdx.x; i < slice; i += THREADS) {
    u32 total = 0;
#pragma unroll
    for (int k = 0; k < COPIES; k++)
      total += counters[i * COPIES + (i + k) % COPIES];
    if (total)
      atomicAdd(report.totals + first + i, (u64)total);
  }
  report_totals(report, count * Input0::CHANNELS);
}
