// What every kernel starts with, and what the programs that cuda/emit.c prints are made of.
//
// A kernel takes its fused inputs as `const __grid_constant__ Input0 in` and so on, and its
// epilogue as `Output`. These have TYPE and CHANNELS, and
//
//   Run<TYPE, N * GROUP> in.read<N>(x, y)
//   void out.write<N>(x, y, Run of the operation's own type)
//
// for N positions from x. A position is a sample (GROUP is 1), or with Launch.whole_pixels a pixel
// of a narrow image (GROUP is CHANNELS). y is inside the image. So is x, and a multiple of N,
// except for reads with Launch.unaligned. Positions outside the row read as garbage and are safe to
// write. N is a power of two, and at least 8 for a write, whose epilogue may give bits.
#pragma once
#include "pixel/formulas.h"
#include "pixel/source.h"
#include "run.cuh"

#define KERNEL extern "C" __global__ void

// A thread's position in a grid from cover(). It may lie past the end.
SHARED int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
SHARED int thread_y() { return (blockIdx.z * gridDim.y + blockIdx.y) * blockDim.y + threadIdx.y; }

#define DEFINE_FORMULA(name, operands, TYPES, R, expression)                                       \
  template <class T, class U = UNSIGNED(T)>                                                        \
  SHARED R formula_##name(T a, T b = 0, T c = 0) {                                                 \
    return (R)(expression);                                                                        \
  }
FORMULAS(DEFINE_FORMULA)

template <Type TYPE, class T>
SHARED Sample<TYPE> cast(T a) {
  typedef Sample<TYPE> R;
  return TYPE == TYPE_bit ? (R)IS_ON(a) : CAST(R, T, a);
}

// Word `i` of a run whose samples all have these bits.
template <Type TYPE>
SHARED u32 repeated_word(u64 bits, int i) {
  if constexpr (type_bits(TYPE) == 64)
    return bits >> 32 * (i % 2);
  else
    return (u32)bits * (~0U / (~0U >> (32 - type_bits(TYPE))));
}

template <Border X, Border Y>
SHARED f32 source_column(const Source &source, int x, int) {
  return axis_map(source.x, X, x);
}

template <Border X, Border Y>
SHARED f32 source_row(const Source &source, int, int y) {
  return axis_map(source.y, Y, y);
}

template <Border X, Border Y>
SHARED bit source_inside(const Source &source, int x, int y) {
  return (X != BORDER_CONSTANT || (u32)x + source.x.shift < source.x.size) &
         (Y != BORDER_CONSTANT || (u32)y + source.y.shift < source.y.size);
}

// `row` is -1 for a row of fill. x may lie outside the image.
template <Type TYPE, int CHANNELS, Border X>
SHARED Sample<TYPE> load_sample(const Source &source, int x, int channel, int row) {
  int column = axis_map(source.x, X, x);
  bool in_memory =
      X != BORDER_NONE || (u64)((i64)column * CHANNELS * type_bits(TYPE) >> 3) < source.pitch;
  if ((row | column) < 0 || !in_memory)
    return FROM_BITS(Sample<TYPE>, source.fill);
  return read_sample<TYPE>(row_address<TYPE>(source, row), column * CHANNELS + channel);
}

// Rare, so it is kept small and out of line.
template <Type TYPE, int CHANNELS, int N, Border X>
__noinline__ Run<TYPE, N> load_at_border(const Source &source, int first, int row) {
  Run<TYPE, N> run = {};
  int channel = (first % CHANNELS + CHANNELS) % CHANNELS, x = (first - channel) / CHANNELS;
#pragma unroll 4
  for (int i = 0; i < N; i++, channel++)
    run.set(
        i, load_sample<TYPE, CHANNELS, X>(source, x + channel / CHANNELS, channel % CHANNELS, row));
  return run;
}

// N samples from sample `first`.
template <Type TYPE, int CHANNELS, int N, bool ALIGNED, Border X, Border Y>
SHARED Run<TYPE, N> load(const Source &source, int first, int y) {
  int row = axis_map(source.y, Y, y);
  if (Y == BORDER_CONSTANT && row < 0) {
    Run<TYPE, N> fill;
#pragma unroll
    for (int i = 0; i < fill.WORDS; i++)
      fill.words[i] = repeated_word<TYPE>(source.fill, i);
    return fill;
  }
  if constexpr (X != BORDER_NONE) {
    i64 start = first + (i64)source.x.shift * CHANNELS;
    if (start < 0 || start + N > (i64)source.x.size * CHANNELS)
      return load_at_border<TYPE, CHANNELS, N, X>(source, first, row);
  }
  first += (source.x.shift + source.x.origin) * CHANNELS;
  if constexpr (ALIGNED && N * type_bits(TYPE) % 8 == 0)
    return read_aligned<TYPE, N>(row_address<TYPE>(source, row), source.pitch, first);
  else
    return read_unaligned<TYPE, N>(row_address<TYPE>(source, row), source.pitch, first);
}

// The same from a one-channel source, as if each of its samples stood there CHANNELS times.
template <Type TYPE, int CHANNELS, int N, Border X, Border Y>
SHARED Run<TYPE, N> load_spread(const Source &source, int first, int y) {
  Run<TYPE, N> run = {};
  int row = axis_map(source.y, Y, y);
#pragma unroll
  for (int i = 0; i < N; i++)
    run.set(i, load_sample<TYPE, 1, X>(source, (u32)MAX(first + i, 0) / CHANNELS, 0, row));
  return run;
}
