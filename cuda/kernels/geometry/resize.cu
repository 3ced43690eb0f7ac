// A block weighs the source's columns down into shared memory, in wide reads. Each thread then
// weighs one column of the result across.
#include "geometry/subnormal.cuh"
#include "pixel/geometry/resize.h"

// A wide image keeps its width, so its samples can stand for pixels.
constexpr int CHANNELS = Input0::CHANNELS > NARROW_CHANNELS ? 1 : Input0::CHANNELS;
constexpr int EACH = CEIL_DIV(ROWS * COLUMNS, THREADS); // Rows of a thread's column.

struct RealSpan {
  int first, count;
  Real head, body, tail;
};

SHARED RealSpan real_span(Scale scale, int i, Real gain) {
  Span span = span_of(scale, MIN(i, scale.to - 1));
  return {span.first, span.count, (Real)span.head * gain, (Real)span.body * gain,
          (Real)span.tail * gain};
}

// TAPS reads are in flight for each of BATCH rows.
SHARED void weigh_down(Real *to, int pitch, const Input0 &in, int x, const RealSpan *spans) {
  Vector<Real, READ> sums[BATCH];
  int most = 0;
#pragma unroll
  for (int r = 0; r < BATCH; r++) {
    most = MAX(most, spans[r].count);
#pragma unroll
    for (int i = 0; i < READ; i++)
      sums[r].at[i] = -Real(0); // Adding to it keeps even a zero's sign.
  }
  for (int first = 0; first < most; first += TAPS) {
    Run<TYPE, READ> runs[BATCH][TAPS];
#pragma unroll
    for (int i = 0; i < BATCH * TAPS; i++)
      if (first + i % TAPS < spans[i / TAPS].count)
        runs[i / TAPS][i % TAPS] = in.read<READ>(x, spans[i / TAPS].first + first + i % TAPS);
#pragma unroll
    for (int i = 0; i < BATCH * TAPS; i++) {
      int r = i / TAPS, tap = first + i % TAPS;
      Real weight = SPAN_WEIGHT(spans[r], tap);
      if (tap < spans[r].count)
#pragma unroll
        for (int s = 0; s < READ; s++)
          sums[r].at[s] = fma(weight, raw_at(runs[r][i % TAPS], s), sums[r].at[s]);
    }
  }
#pragma unroll
  for (int r = 0; r < BATCH; r++)
    vector_at<READ>(to + r * pitch) = sums[r];
}

KERNEL __launch_bounds__(THREADS)
    resize(Scale across, Scale down, int columns, int pitch, const __grid_constant__ Input0 in,
           const __grid_constant__ Output out) {
  extern __shared__ __align__(16) u8 shared[];
  __shared__ RealSpan rows[ROWS];
  __shared__ int bounds[2];
  Real *tile = (Real *)shared;
  int left = tile_column(columns) * COLUMNS, top = tile_row(columns) * ROWS;
  int column = threadIdx.x % COLUMNS, row = threadIdx.x / COLUMNS * EACH;
  RealSpan span = real_span(across, (left + column) / CHANNELS, 1 / UNIT);
  if (threadIdx.x == 0)
    bounds[0] = span.first * CHANNELS & -READ;
  if (threadIdx.x == COLUMNS - 1)
    bounds[1] = (span.first + span.count) * CHANNELS;
  if (threadIdx.x < ROWS)
    rows[threadIdx.x] = real_span(down, top + threadIdx.x, GAIN);
  __syncthreads();

  int start = bounds[0], runs = CEIL_DIV(bounds[1] - start, READ);
  for (int i = threadIdx.x; i < runs * (ROWS / BATCH); i += THREADS) {
    int x = i % runs * READ, y = i / runs * BATCH;
    RealSpan spans[BATCH];
#pragma unroll
    for (int r = 0; r < BATCH; r++)
      spans[r] = rows[y + r];
    weigh_down(tile + y * pitch + x, pitch, in, start + x, spans);
  }
  __syncthreads();

  Real sums[EACH];
  const Real *from =
      tile + row * pitch + span.first * CHANNELS + (left + column) % CHANNELS - start;
  if (row < ROWS) {
#pragma unroll
    for (int r = 0; r < EACH; r++)
      sums[r] = span.head * from[r * pitch];
#pragma unroll 1
    for (int tap = 1; tap < span.count; tap++) {
      Real weight = SPAN_WEIGHT(span, tap);
#pragma unroll
      for (int r = 0; r < EACH; r++)
        sums[r] = fma(weight, from[r * pitch + tap * CHANNELS], sums[r]);
    }
  }
  __syncthreads();
  Sample<RESULT> *results = (Sample<RESULT> *)shared;
  if (row < ROWS)
#pragma unroll
    for (int r = 0; r < EACH; r++)
      results[(row + r) * COLUMNS + column] = cast<RESULT>(sums[r]);
  __syncthreads();
  write_tile<RESULT, COLUMNS, THREADS>(out, left, top, ROWS, results, COLUMNS);
}
