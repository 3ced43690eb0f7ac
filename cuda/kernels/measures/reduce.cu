// A Tally for each channel. Each part of the work leaves its own, and those are merged in a fixed
// order.
#include "lanes.cuh"
#include "measures/report.cuh"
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
    if constexpr (WHAT == MEASURE_ON) {
      run_sum += taken && sample != 0;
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
    if (IS_FLOAT(T) && WHAT != MEASURE_ON)
      return {sum, 0, squares, (f64)count};
    return tally_of_integers(whole_sum, IS_SMALL ? (f64)whole_squares : squares, count);
  }
};

template <int COUNT>
SHARED Tally tally_of_lanes(Tally tally) {
  if constexpr (WHAT == MEASURE_EXTREMES)
    return {least_of_lanes<COUNT>(tally.first), -least_of_lanes<COUNT>(-tally.second)};
  return {sum_of_lanes<COUNT>(tally.first),
          IS_FLOAT(T) && WHAT != MEASURE_ON ? 0 : sum_of_lanes<COUNT>(tally.second),
          WHAT == MEASURE_SQUARES ? sum_of_lanes<COUNT>(tally.squares) : 0,
          sum_of_lanes<COUNT>(tally.count)};
}

// From GROUP tallies in each thread to GROUP results.
SHARED void merge_block(const Tally *tallies, Tally *results) {
  constexpr int WARPS = THREADS / 32;
  __shared__ Tally warps[GROUP][WARPS];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
#pragma unroll
  for (int c = 0; c < GROUP; c++) {
    Tally tally = tally_of_lanes<32>(tallies[c]);
    if (lane == 0)
      warps[c][warp] = tally;
  }
  __syncthreads();
  if (warp < GROUP) {
    Tally tally = tally_of_lanes<WARPS>(warps[warp][lane % WARPS]);
    if (lane == 0)
      results[warp] = tally;
  }
}

// Of GROUP channels from `first`.
SHARED void report_parts(Report report, const Tally *parts, int count, int first) {
  Tally tallies[GROUP];
#pragma unroll
  for (int c = 0; c < GROUP; c++)
    tallies[c] = tally_empty(WHAT);
  for (int part = threadIdx.x; part < count; part += THREADS)
#pragma unroll
    for (int c = 0; c < GROUP; c++)
      tallies[c] = tally_merge(WHAT, tallies[c], parts[part * Input0::CHANNELS + first + c]);
  merge_block(tallies, (Tally *)report.host + first);
}

// A part is a block or, in a wide image, a thread for each channel.
KERNEL __launch_bounds__(THREADS)
    reduce(Report report, Tally *parts, int threads, Shape shape, const __grid_constant__ Input0 in,
           const __grid_constant__ Input1 mask) {
  if (WIDE && thread_x() >= threads)
    return;
  Lane lanes[GROUP];
  visit<MASKED>(
      shape, thread_x(), threads, in, mask,
      [&](int channel, T sample, bool taken) { lanes[channel].take(sample, taken); },
      [&](int channel) { lanes[channel].end_run(); });
  Tally tallies[GROUP];
#pragma unroll
  for (int c = 0; c < GROUP; c++)
    tallies[c] = lanes[c].tally();
  if constexpr (WIDE) {
    parts[thread_x()] = tallies[0];
  } else {
    merge_block(tallies, parts + blockIdx.x * GROUP);
    if (is_last_block(report))
      report_parts(report, parts, gridDim.x, 0);
  }
}

// A block for each channel of a wide image.
KERNEL __launch_bounds__(THREADS) finish(Report report, const Tally *parts, int threads) {
  report_parts(report, parts, threads / Input0::CHANNELS, blockIdx.x);
}
