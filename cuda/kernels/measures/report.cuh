// Ending a measure in the block that finishes last. All threads of every block call these.
#pragma once
#include "pixel/measures/report.h"

// That block sees what the others wrote.
SHARED bool is_last_block(Report report) {
  u32 others = gridDim.x * gridDim.y - 1;
  bool last = false;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc(report.arrived, others) == others;
    __threadfence();
  }
  return __syncthreads_or(last);
}

SHARED void report_totals(Report report, int count) {
  constexpr int BATCH = 8;
  if (!is_last_block(report))
    return;
  for (int first = threadIdx.x; first < count; first += BATCH * THREADS) {
    u64 totals[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      totals[i] = first + i * THREADS < count ? report.totals[first + i * THREADS] : 0;
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      if (int at = first + i * THREADS; at < count)
        report.host[at] = totals[i], report.totals[at] = 0;
  }
}
