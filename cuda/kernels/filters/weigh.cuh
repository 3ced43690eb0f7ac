// A row of weights slides over values that are each read once.
#pragma once
#include "pixel/filters/convolve.h"
#include "tile.cuh"

constexpr Type REAL = real_type(Input0::TYPE), RESULT = Type(RESULT_TYPE);
typedef Sample<REAL> Real;
constexpr int CHANNELS = Input0::CHANNELS, VECTOR = 16 / sizeof(Real);
constexpr int WRITE = MAX(VECTOR, Output::TYPE == TYPE_bit ? 8 : 1);

// sums[i] += weights[tap] * value(i + tap * STRIDE) for each tap, where get(i) gives the N values
// from value(i). CHUNK taps are unrolled, so that the window stays in registers. With
// AHEAD a chunk's values are fetched at once, also those past the last tap.
template <int CHUNK, int STRIDE, int N, bool AHEAD, int COUNT, class Get>
SHARED void weigh(Real (&sums)[COUNT], const Real *weights, int taps, Get get) {
  constexpr int KEPT = ROUND_UP(MAX(COUNT - STRIDE, 0), N);
  Real window[KEPT + CHUNK * STRIDE];
  auto fetch = [&](int first, int from, int to) {
#pragma unroll
    for (int i = from; i < to; i += N) {
      Vector<Real, N> values = get(first * STRIDE + i);
#pragma unroll
      for (int j = 0; j < N; j++)
        window[i + j] = values.at[j];
    }
  };
  fetch(0, 0, KEPT);
#pragma unroll 1
  for (int first = 0;; first += CHUNK) {
    if (AHEAD)
      fetch(first, KEPT, KEPT + CHUNK * STRIDE);
#pragma unroll
    for (int tap = 0; tap < CHUNK; tap++) {
      if (!AHEAD)
        fetch(first, ROUND_UP(COUNT + (tap - 1) * STRIDE, N), ROUND_UP(COUNT + tap * STRIDE, N));
      Real weight = weights[first + tap];
#pragma unroll
      for (int i = 0; i < COUNT; i++)
        sums[i] = fma(weight, window[i + tap * STRIDE], sums[i]);
      if (first + tap + 1 == taps)
        return;
    }
#pragma unroll
    for (int i = 0; i < KEPT; i++)
      window[i] = window[i + CHUNK * STRIDE];
  }
}

// Rows of N samples from (x, y) downwards.
template <int N, int COUNT>
SHARED void write_sums(const Output &out, int x, int y, const Real (&sums)[COUNT]) {
  write_rows<N, COUNT / N>(out, x, y, 0, out.out.shape.height,
                           [&](int i) { return cast_to_run<RESULT, N>(sums + i * N); });
}
