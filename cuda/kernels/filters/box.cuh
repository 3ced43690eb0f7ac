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

// A dot product picks a byte and adds it in one instruction.
SHARED u32 add_byte(u32 sum, u32 word, int byte, int sign) {
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word), "r"((sign & 0xFFU) << 8 * byte));
  return sum;
}

SHARED void add_row(Sum (&sums)[RUN], Samples row, int sign) {
#pragma unroll
  for (int i = 0; i < RUN; i++)
    sums[i] = Input0::TYPE == TYPE_u8 && !LONG_SUMS
                  ? add_byte(sums[i], row.words[i / 4], i % 4, sign)
                  : sums[i] + sign * (Sum)row[i];
}

SHARED void add_rows(Sum (&sums)[RUN], const Input0 &in, int x, int first, int end) {
  constexpr int BATCH = 4;
  for (int y = first; y < end; y += BATCH) {
    Samples rows[BATCH] = {};
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      if (y + i < end)
        rows[i] = in.read<RUN>(x, y + i);
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      add_row(sums, rows[i], 1);
  }
}
