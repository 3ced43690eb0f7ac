// Folding a value over each aligned group of COUNT lanes, which all get the result. The whole warp
// calls these.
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
