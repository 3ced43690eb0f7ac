// What every kernel starts with, and what the programs that cuda/emit.c prints are made of.
//
// A kernel takes its fused inputs as `const __grid_constant__ Input0 in` and so on, and its
// epilogue as `Output`. These have TYPE and CHANNELS, and
//
//   Run<TYPE, N * GROUP> in.read<N>(x, y)
//   void out.write<N>(x, y, Run of the operation's own type)
//
// for N positions from x. out.of<N> takes the same and returns what `write` would store in out.out.
// A position is a sample (GROUP is 1), or with Launch.whole_pixels a pixel
// of a narrow image (GROUP is CHANNELS). y is inside the image. So is x, and a multiple of N,
// except for reads with Launch.unaligned. Positions outside the row read as garbage and are safe to
// write. N is a power of two, and at least 8 for a write, whose epilogue may give bits.
#pragma once
#include "load.cuh"
#include "pixel/formulas.h"

#define KERNEL extern "C" __global__ void

// A thread's position in a grid from cover(). It may lie past the end.
SHARED int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
SHARED int thread_y() { return (blockIdx.z * gridDim.y + blockIdx.y) * blockDim.y + threadIdx.y; }

// `store` for all threads of a grid from cover(), also those past the end of a row, where each has
// the run after its neighbour's. Once in a kernel.
template <Type TYPE, int N>
SHARED void store_covered(const Plane &out, int first, int y, Run<TYPE, N> run) {
  constexpr int BITS = N * type_bits(TYPE);
  if constexpr (BITS % 32 == 0 && BITS > 8 * piece_bytes(BITS) && BITS <= 1024) {
    __shared__ __align__(16) u32 staging[8][BITS];
    if (blockDim.x >= 32)
      return store_by_warp(out, first, y, run,
                           staging[(threadIdx.y * blockDim.x + threadIdx.x) / 32]);
  }
  if (first < row_samples(out.shape))
    store(out, first, y, run);
}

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

// The same for 32 samples from `first`.
template <int CHANNELS, Border X, Border Y>
SHARED u32 word_inside(const Source &source, int first, int y) {
  Run<TYPE_bit, 32> run = {source_inside<BORDER_NONE, Y>(source, 0, y) ? ~0U : 0};
  return (X == BORDER_CONSTANT ? filled_outside<CHANNELS>(run, source.x, first, 0) : run).words[0];
}
