// TOTALS is 1, or the channels of a narrow `bit` image.
#include "lanes.cuh"
#include "measures/report.cuh"
#include "measures/visit.cuh"
#include "pixel/measures/channel_bits.h"

KERNEL __launch_bounds__(THREADS)
    count_on(Report report, Shape shape, const __grid_constant__ Input0 in) {
  __shared__ u64 warps[TOTALS][THREADS / 32];
  u32 counts[TOTALS] = {};
  for_each_run(shape, thread_x(), gridDim.x * THREADS, [&](int x, int y, int left) {
    auto run = spliced(in.read<RUN>(x, y), {}, MIN(left, RUN) * GROUP);
#pragma unroll
    for (int i = 0; i < run.WORDS * TOTALS; i++)
      counts[i % TOTALS] +=
          count_bits(run.words[i / TOTALS] & channel_bits(i % TOTALS, TOTALS, i / TOTALS * 32));
  });
#pragma unroll
  for (int c = 0; c < TOTALS; c++) {
    u64 count = sum_of_lanes<32>((u64)counts[c]);
    if (threadIdx.x % 32 == 0)
      warps[c][threadIdx.x / 32] = count;
  }
  __syncthreads();
  if (threadIdx.x < TOTALS) {
    u64 count = 0;
    for (u64 of_warp : warps[threadIdx.x])
      count += of_warp;
    atomicAdd(report.totals + threadIdx.x, count);
  }
  report_totals(report, TOTALS);
}
