// Folds over each aligned group of COUNT lanes, which all get the result, and prefix sums. The
// whole warp calls these.
#pragma once
#include "pixel/sample.h"

template <int COUNT, class T, class Join>
SHARED T over_lanes(T value, Join join) {
  UNROLLED
  for (int step = 1; step < COUNT; step *= 2)
    value = join(value, __shfl_xor_sync(~0U, value, step));
  return value;
}

template <int COUNT, class T>
SHARED T sum_of_lanes(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (COUNT == 32 && sizeof(T) == 4 && (T)0.5 == 0)
    return __reduce_add_sync(~0U, value);
#endif
  return over_lanes<COUNT>(value, [](T a, T b) { return a + b; });
}

template <int COUNT, class T>
SHARED T least_of_lanes(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (COUNT == 32 && sizeof(T) == 4)
    return __reduce_min_sync(~0U, value);
#endif
  return over_lanes<COUNT>(value, [](T a, T b) { return min(a, b); });
}

template <class T>
SHARED T sum_up_to_lane(T value) {
  UNROLLED
  for (int step = 1; step < 32; step *= 2) {
    T earlier = __shfl_up_sync(~0U, value, step);
    value += threadIdx.x % 32 >= step ? earlier : 0;
  }
  return value;
}

// Replaces each value by its sum over the block's earlier threads, and gives the sums over all in
// `totals`. The whole block calls it, with a barrier between one call and the next.
template <class T, int COUNT>
SHARED void sums_before_thread(T (&values)[COUNT], T *totals = nullptr) {
  __shared__ T of_warps[COUNT][32];
  u32 lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  UNROLLED
  for (int i = 0; i < COUNT; i++) {
    T sum = sum_up_to_lane(values[i]);
    values[i] = sum - values[i];
    if (lane == 31)
      of_warps[i][warp] = sum;
  }
  __syncthreads();
  UNROLLED
  for (int i = 0; i < COUNT; i++) {
    T of_warp = lane < blockDim.x / 32 ? of_warps[i][lane] : 0;
    values[i] += sum_of_lanes<32>(lane < warp ? of_warp : 0);
    if (totals)
      totals[i] = sum_of_lanes<32>(of_warp);
  }
}

// The same for one value, barrier included.
SHARED u32 sum_before_thread(u32 value, u32 *total = nullptr) {
  u32 values[] = {value};
  __syncthreads();
  sums_before_thread(values, total);
  return values[0];
}
