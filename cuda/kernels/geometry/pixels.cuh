// For kernels in which a thread makes one position at a time from two by two others. A position is
// a pixel, or a sample of a wide image.
#pragma once
#include "pixel/real.h"
#include "tile.cuh"

constexpr Type TYPE = Input0::TYPE, RESULT = Type(RESULT_TYPE);
typedef Sample<real_type(TYPE)> Real;
constexpr int GROUP = Input0::GROUP, PER_PIXEL = Input0::CHANNELS / GROUP;
typedef Run<TYPE, GROUP> Pixel;
typedef Run<RESULT, GROUP> Made;

// Neighbours in a row. With IN_PAIRS they come in one unaligned read, and `right` is not needed.
struct Pair {
  static constexpr int READ = IN_PAIRS ? 2 : 1;
  Run<TYPE, READ * GROUP> runs[2 / READ];

  SHARED Pair(const Input0 &in, int left, int right, int y) {
#pragma unroll
    for (int i = 0; i < 2 / READ; i++)
      runs[i] = in.read<READ>(i ? right : left, y);
  }

  SHARED Real at(int side, int channel) const {
    return real_at<Real>(runs[side / READ], side % READ * GROUP + channel);
  }
};

// Takes a block's results, COLUMNS by ROWS of them from (left, top). Those that are too small for a
// good store of their own are gathered into runs in shared memory.
struct Results {
  static constexpr int BITS = Output::GROUP * type_bits(Output::TYPE);
  static constexpr bool DIRECT = BITS == 32 || BITS == 64 || BITS == 128;
  const Output &out;
  int left, top;

  SHARED static Sample<RESULT> *tile() {
    __shared__ __align__(16) Sample<RESULT> samples[DIRECT ? 1 : ROWS * COLUMNS * GROUP];
    return samples;
  }

  SHARED bool wanted(int column, int row) const {
    return left + column < out.out.shape.width * PER_PIXEL && top + row < out.out.shape.height;
  }

  SHARED void put(int column, int row, Made made) const {
    if constexpr (!DIRECT) {
      Vector<Sample<RESULT>, GROUP> samples;
#pragma unroll
      for (int c = 0; c < GROUP; c++)
        samples.at[c] = made[c];
      vector_at<GROUP>(tile() + (row * COLUMNS + column) * GROUP) = samples;
    } else if (wanted(column, row)) {
      out.write<1>(left + column, top + row, made);
    }
  }

  SHARED void finish() const {
    constexpr int SIZE = type_size(RESULT), WIDEST = MAX(8 * GROUP * SIZE, ROUND_UP(BITS, 8));
    constexpr int N = Output::TYPE == TYPE_bit ? 8 : MAX(16 / piece_bytes(WIDEST), 4 / SIZE);
    if constexpr (!DIRECT) {
      __syncthreads();
      for (int i = threadIdx.x * N; i < ROWS * COLUMNS; i += THREADS * N)
        if (wanted(i % COLUMNS, i / COLUMNS))
          out.write<N>(left + i % COLUMNS, top + i / COLUMNS,
                       run_at<RESULT, N * GROUP>(tile() + i * GROUP));
    }
  }
};
