// For spans of up to TAPS pixels: a thread goes down a column of the result. It reads from a Patch,
// or unless PATCHED two by two pixels from the source.
#include "geometry/patch.cuh"
#include "pixel/geometry/resize.h"

struct alignas(16) Taps {
  Real weights[TAPS]; // 0 past the span.
  int first, last;

  SHARED Taps() {}
  SHARED Taps(Scale scale, int i, Real gain) {
    Span span = span_of(scale, MIN(i, scale.to - 1));
    first = span.first, last = span.first + span.count - 1;
#pragma unroll
    for (int tap = 0; tap < TAPS; tap++)
      weights[tap] = tap < span.count ? (Real)SPAN_WEIGHT(span, tap) * gain : 0;
  }

  template <class Value>
  SHARED Real weigh(Value value) const {
    Real sum = weights[0] * value(0);
#pragma unroll
    for (int tap = 1; tap < TAPS; tap++) {
      Real more = fma(weights[tap], value(tap), sum);
      sum = type_is_float(TYPE) && first + tap > last ? sum : more;
    }
    return sum;
  }
};

// sample(column, row, channel) counts from the first of each span.
template <class Sampler>
SHARED Made weighed(const Taps &x, const Taps &y, Sampler sample) {
  Real sums[GROUP];
#pragma unroll
  for (int c = 0; c < GROUP; c++)
    sums[c] = x.weigh([&](int i) { return y.weigh([&](int j) { return sample(i, j, c); }); });
  return rounded(sums);
}

template <class Input>
SHARED Made make(const Input &in, const Taps &x, const Taps &y) {
  if constexpr (NEAREST && RESULT == TYPE)
    return copied(in.template read<1>(x.first, y.first));
  Pair pairs[] = {{in, x.first, x.last, y.first}, {in, x.first, x.last, y.last}};
  return weighed(x, y, [&](int i, int j, int c) { return pairs[j].at(i, c); });
}

SHARED Made make(const Patch &patch, const Taps &x, const Taps &y) {
  return weighed(x, y, [&](int i, int j, int c) {
    return raw_at(patch.read<1>(x.first - patch.left + i, y.first - patch.top + j), c);
  });
}

template <class Input>
SHARED void make_column(const Results &results, const Input &in, const Taps &x, const Taps *rows) {
#pragma unroll 1
  for (int row = 0; row < ROWS; row += BATCH) {
    Made made[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      made[i] = make(in, x, Taps(rows[row + i]));
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      results.put(threadIdx.x, row + i, made[i]);
  }
  results.finish();
}

KERNEL __launch_bounds__(THREADS)
    resize_pixels(Scale across, Scale down, int columns, int pitch,
                  const __grid_constant__ Input0 in, const __grid_constant__ Output out) {
  __shared__ Vector<u32, sizeof(Taps) / 4> spans[ROWS];
  __shared__ int left, right;
  Taps *rows = (Taps *)spans;
  Results results = {out, tile_column(columns) * COLUMNS, tile_row(columns) * ROWS};
  Taps x(across, results.left + threadIdx.x, 1);
  if (threadIdx.x < ROWS)
    rows[threadIdx.x] = Taps(down, results.top + threadIdx.x, GAIN);
  if (PATCHED && threadIdx.x == 0)
    left = x.first;
  if (PATCHED && threadIdx.x == COLUMNS - 1)
    right = x.last + 1;
  __syncthreads();

  if constexpr (PATCHED) {
    Patch patch(left, rows[0].first, pitch);
    patch.load(in, left, patch.top, right, rows[ROWS - 1].last + 1);
    make_column(results, patch, x, rows);
  } else {
    make_column(results, in, x, rows);
  }
}
