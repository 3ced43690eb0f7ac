// A block counts in shared memory, in COPIES copies so that a warp's lanes keep to their own banks.
// Where the counters of all channels do not fit, each row of blocks takes a slice of them.
#include "measures/visit.cuh"
#include "pixel/measures/bins.h"

KERNEL __launch_bounds__(1024)
    histogram(Shape shape, int threads, Bins bins, int slice, Plane out,
              const __grid_constant__ Input0 in, const __grid_constant__ Input1 mask) {
  extern __shared__ u32 counters[];
  for (int i = threadIdx.x; i < slice * COPIES; i += blockDim.x)
    counters[i] = 0;
  __syncthreads();

  int first = blockIdx.y * slice, low = (int)bins.low;
  int own = (WIDE ? thread_x() % Input0::CHANNELS * bins.count : 0) - first;
  u32 *copy = counters + threadIdx.x % COPIES;
  if (thread_x() < threads)
    visit(
        shape, thread_x(), threads, in, mask,
        [&](int channel, T sample, bool taken) {
          if constexpr (BINNING == BY_VALUE) {
            if (taken)
              atomicAdd(&copy[(channel * 256 + (u8)(sample - LOWEST(T))) * COPIES], 1);
          } else {
            u32 bin =
                BINNING == BY_SHIFT ? shifted_bin(bins, low, sample) : scaled_bin(bins, sample);
            u32 index = own + channel * bins.count + bin;
            if (taken && bin < bins.count && index < slice)
              atomicAdd(&copy[index * COPIES], 1);
          }
        },
        [](int) {});
  __syncthreads();

  for (int i = threadIdx.x; i < slice; i += blockDim.x) {
    u32 count = 0;
#pragma unroll
    for (int k = 0; k < COPIES; k++)
      count += counters[i * COPIES + (i + k) % COPIES];
    if (count)
      atomicAdd(ROW(f64, out, (first + i) / bins.count) + (first + i) % bins.count, (f64)count);
  }
}
