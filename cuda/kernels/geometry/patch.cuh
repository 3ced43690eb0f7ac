// The part of the source that a block needs, in shared memory. Reading it takes no 64-bit address
// and no test for the edge, and a pixel of three samples is one access, in a cell of four.
#pragma once
#include "geometry/pixels.cuh"

struct Patch {
  static constexpr int CELL = GROUP == 3 ? 4 : GROUP, CELL_BYTES = CELL * type_size(TYPE);
  static constexpr int PIECE = MAX(16 / CELL_BYTES, 1); // The cells of one wide store.
  int left, top, pitch;

  // It holds pixels from (x, y) on.
  SHARED Patch(int x, int y, int pitch) : left(x & -PIECE), top(y), pitch(pitch) {}

  // Positions count from (left, top).
  SHARED Sample<TYPE> *cell(int x, int y) const {
    extern __shared__ __align__(16) u8 cells[];
    return (Sample<TYPE> *)(cells + y * pitch + x * CELL_BYTES);
  }

  template <int N>
  SHARED Pixel read(int x, int y) const {
    if constexpr (CELL_BYTES < 4)
      return {CELL_BYTES == 1 ? *(u8 *)cell(x, y) : *(u16 *)cell(x, y)};
    else
      return slice<GROUP>(run_at<TYPE, CELL>(cell(x, y)), 0);
  }

  template <int N>
  SHARED void write(int x, int y, Run<TYPE, N * GROUP> run) const {
    constexpr int WORDS = CELL_BYTES / 4;
    if constexpr (N * CELL_BYTES < 4) {
      CELL_BYTES == 1 ? *(u8 *)cell(x, y) = run.words[0] : *(u16 *)cell(x, y) = run.words[0];
    } else {
      Vector<u32, N * CELL_BYTES / 4> words;
#pragma unroll
      for (int w = 0; w < N * CELL_BYTES / 4; w++)
        if constexpr (CELL == GROUP)
          words.at[w] = run.words[w];
        else
          words.at[w] = run.word(w / WORDS * GROUP, w % WORDS);
      vector_at<N * CELL_BYTES / 4>((u32 *)cell(x, y)) = words;
    }
  }

  // The block fetches these pixels of the source, which lie inside it, and may spoil a few cells to
  // their right.
  SHARED void load(const Input0 &in, int x, int y, int right, int bottom) const {
    x &= -PIECE;
    u32 pieces = CEIL_DIV((u32)(right - x), PIECE), count = pieces * (bottom - y);
    u32 inverse = (1 << 20) / pieces + 1; // Divides the few pieces of a patch exactly.
#pragma unroll 1
    for (u32 first = threadIdx.x; first < count; first += IN_FLIGHT * THREADS) {
      Run<TYPE, PIECE * GROUP> runs[IN_FLIGHT];
      int rows[IN_FLIGHT], columns[IN_FLIGHT];
#pragma unroll
      for (int i = 0; i < IN_FLIGHT; i++) {
        u32 at = MIN(first + i * THREADS, count - 1), row = at * inverse >> 20;
        rows[i] = y + row, columns[i] = x + (at - row * pieces) * PIECE;
        runs[i] = in.read<PIECE>(columns[i], rows[i]);
      }
#pragma unroll
      for (int i = 0; i < IN_FLIGHT; i++)
        if (first + i * THREADS < count)
          write<PIECE>(columns[i] - left, rows[i] - top, runs[i]);
    }
    __syncthreads();
  }
};
