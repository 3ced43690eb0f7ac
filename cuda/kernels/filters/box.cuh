// A thread's running sums of RUN columns.
#pragma once
#include "pixel/filters/box.h"
#include "tile.cuh"

template <bool LONG>
struct SumOf {
  typedef u32 Result;
};
template <>
struct SumOf<true> {
  typedef u64 Result;
};
typedef SumOf<LONG_SUMS != 0>::Result Sum;
typedef Run<Input0::TYPE, RUN> Samples;

SHARED void add_rows(Sum (&sums)[RUN], const Input0 &in, int x, int first, int end) {
  constexpr int BATCH = 4;
  for (int y = first; y < end; y += BATCH) {
    Samples rows[BATCH] = {};
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      if (y + i < end)
        rows[i] = in.read<RUN>(x, y + i);
#pragma unroll
    for (int i = 0; i < BATCH * RUN; i++)
      sums[i % RUN] += rows[i / RUN][i % RUN];
  }
}
