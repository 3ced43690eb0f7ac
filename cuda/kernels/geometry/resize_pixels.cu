// For spans of one or two pixels: a thread goes down a column of the result.
#include "geometry/pixels.cuh"
#include "pixel/geometry/resize.h"

struct alignas(16) Two {
  int first, last;
  Real head, tail;

  SHARED Two() {}
  SHARED Two(Scale scale, int i) {
    Span span = span_of(scale, MIN(i, scale.to - 1));
    first = span.first, last = span.first + span.count - 1, head = span.head, tail = span.tail;
  }

  SHARED Real weigh(Real a, Real b) const {
    return type_is_float(TYPE) && first == last ? a : fma(tail, b, head * a);
  }
};

template <Type MADE>
SHARED Run<MADE, GROUP> make(const Input0 &in, Two x, Two y) {
  if constexpr (NEAREST && MADE == TYPE) {
    return in.read<1>(x.first, y.first);
  } else {
    Pair upper(in, x.first, x.last, y.first), lower(in, x.first, x.last, y.last);
    Real values[GROUP];
#pragma unroll
    for (int c = 0; c < GROUP; c++)
      values[c] =
          x.weigh(y.weigh(upper.at(0, c), lower.at(0, c)), y.weigh(upper.at(1, c), lower.at(1, c)));
    return cast_to_run<MADE, GROUP>(values);
  }
}

KERNEL __launch_bounds__(THREADS)
    resize_pixels(Scale across, Scale down, int columns, const __grid_constant__ Input0 in,
                  const __grid_constant__ Output out) {
  __shared__ Vector<u32, sizeof(Two) / 4> spans[ROWS];
  Two *rows = (Two *)spans;
  Results results = {out, tile_column(columns) * COLUMNS, tile_row(columns) * ROWS};
  Two x(across, results.left + threadIdx.x);
  if (threadIdx.x < ROWS)
    rows[threadIdx.x] = Two(down, results.top + threadIdx.x);
  __syncthreads();

#pragma unroll 1
  for (int row = 0; row < ROWS; row += BATCH) {
    Made made[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      made[i] = make<RESULT>(in, x, rows[row + i]);
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      results.put(threadIdx.x, row + i, made[i]);
  }
  results.finish();
}
