// A Tally for each channel: `reduce` leaves one for each of its parts, and `finish` merges those in
// a fixed order.
#include "measures/visit.cuh"
#include "pixel/measures/tally.h"

constexpr Measure WHAT = Measure(MEASURE);

// A thread's view of one channel.
struct Lane {
  static constexpr bool IS_SMALL = sizeof(T) < 4;
  T low = TOP(T), high = BOTTOM(T);
  i64 whole_sum = 0;
  u64 whole_squares = 0;
  f64 sum = 0, squares = 0;
  u32 count = 0, run_squares = 0;
  i32 run_sum = 0; // Small samples add up in 32 bits for the length of a run.

  SHARED void take(T sample, bool taken) {
    if constexpr (WHAT == MEASURE_EXTREMES) {
      // For floats, the GPU's own minimum and maximum put -0 below +0.
      low = min(low, taken ? sample : TOP(T));
      high = max(high, taken ? sample : BOTTOM(T));
      return;
    }
    sample = taken ? sample : 0;
    count += taken;
    if constexpr (IS_FLOAT(T))
      sum += sample;
    else if constexpr (IS_SMALL)
      run_sum += sample;
    else
      whole_sum += sample;
    if constexpr (WHAT == MEASURE_SQUARES && sizeof(T) == 1)
      run_squares += sample * sample;
    else if constexpr (WHAT == MEASURE_SQUARES && IS_SMALL)
      whole_squares += (u32)sample * (u32)sample;
    else if constexpr (WHAT == MEASURE_SQUARES)
      squares = fma((f64)sample, (f64)sample, squares);
  }

  SHARED void end_run() {
    whole_sum += run_sum, whole_squares += run_squares;
    run_sum = 0, run_squares = 0;
  }

  SHARED Tally tally() const {
    if (WHAT == MEASURE_EXTREMES)
      return {(f64)low, (f64)high, 0, 0};
    if (IS_FLOAT(T))
      return {sum, 0, squares, (f64)count};
    return tally_of_integers(whole_sum, IS_SMALL ? (f64)whole_squares : squares, count);
  }
};

SHARED Tally merge_warp(Tally tally) {
#pragma unroll 1
  for (int step = 16; step; step /= 2) {
    auto other = [&](f64 value) { return __shfl_down_sync(~0U, value, step); };
    tally = tally_merge(WHAT, tally,
                        {other(tally.first), other(tally.second),
                         WHAT == MEASURE_SQUARES ? other(tally.squares) : 0,
                         WHAT == MEASURE_EXTREMES ? 0 : other(tally.count)});
  }
  return tally;
}

SHARED void merge_block(Tally tally, Tally *result) {
  __shared__ Tally warps[32];
  tally = merge_warp(tally);
  __syncthreads();
  if (threadIdx.x % 32 == 0)
    warps[threadIdx.x / 32] = tally;
  __syncthreads();
  if (threadIdx.x < 32) {
    tally = merge_warp(threadIdx.x < blockDim.x / 32 ? warps[threadIdx.x] : tally_empty(WHAT));
    if (threadIdx.x == 0)
      *result = tally;
  }
}

// A part is a block or, in a wide image, a thread for each channel.
KERNEL __launch_bounds__(512)
    reduce(Shape shape, int threads, Tally *parts, const __grid_constant__ Input0 in,
           const __grid_constant__ Input1 mask) {
  if (WIDE && thread_x() >= threads)
    return;
  Lane lanes[GROUP];
  visit(
      shape, thread_x(), threads, in, mask,
      [&](int channel, T sample, bool taken) { lanes[channel].take(sample, taken); },
      [&](int channel) { lanes[channel].end_run(); });
  if constexpr (WIDE) {
    parts[thread_x()] = lanes[0].tally();
  } else {
#pragma unroll
    for (int c = 0; c < GROUP; c++)
      merge_block(lanes[c].tally(), &parts[blockIdx.x * GROUP + c]);
  }
}

// A block for each channel.
KERNEL finish(Plane out, const Tally *parts, int count) {
  Tally tally = tally_empty(WHAT);
  for (int part = threadIdx.x; part < count; part += blockDim.x)
    tally = tally_merge(WHAT, tally, parts[part * Input0::CHANNELS + blockIdx.x]);
  merge_block(tally, ROW(Tally, out, blockIdx.x));
}
