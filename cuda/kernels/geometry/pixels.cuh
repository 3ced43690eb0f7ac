// For kernels in which a thread makes one position at a time from two by two others. A position is
// a pixel, or a sample of a wide image.
#pragma once
#include "geometry/subnormal.cuh"

constexpr int GROUP = Input0::GROUP, PER_PIXEL = Input0::CHANNELS / GROUP;
typedef Run<TYPE, GROUP> Pixel;

// Results that are too small for a good store of their own go through shared memory. Until then
// each sample keeps a register.
constexpr int OUTPUT_BITS = Output::GROUP * type_bits(Output::TYPE);
constexpr bool DIRECT = OUTPUT_BITS == 32 || OUTPUT_BITS == 64 || OUTPUT_BITS == 128;
constexpr Type HELD = DIRECT || type_size(RESULT) >= 4 ? RESULT : TYPE_u32;
typedef Run<HELD, GROUP> Made;

template <Type FROM>
SHARED Made copied(Run<FROM, GROUP> pixel) {
  if constexpr (FROM == HELD) {
    return pixel;
  } else {
    Made made = {};
#pragma unroll
    for (int c = 0; c < GROUP; c++)
      made.set(c, GROUP == 1 && HELD != RESULT ? pixel.words[0] : pixel[c]);
    return made;
  }
}

// From blends, in UNITs, which lie between samples and so need no clamping.
SHARED Made rounded(const Real *blends) {
  Made made = {};
#pragma unroll
  for (int c = 0; c < GROUP; c++)
    if constexpr (IS_SUBNORMAL && RESULT == TYPE)
      made.set(c, BITS_OF(fmaf(blends[c], 1 / UNIT, ROUNDER)));
    else
      made.set(c, cast<RESULT>(blends[c] * (1 / UNIT)));
  return made;
}

// Neighbours in a row. With IN_PAIRS they come in one unaligned read, and `right` is not needed.
struct Pair {
  static constexpr int READ = IN_PAIRS ? 2 : 1;
  Run<TYPE, READ * GROUP> runs[2 / READ];

  template <class Input>
  SHARED Pair(const Input &in, int left, int right, int y) {
#pragma unroll
    for (int i = 0; i < 2 / READ; i++)
      runs[i] = in.template read<READ>(i ? right : left, y);
  }

  SHARED Real at(int side, int channel) const {
    return raw_at(runs[side / READ], side % READ * GROUP + channel);
  }
};

// Takes a block's results, COLUMNS by ROWS of them from (left, top).
struct Results {
  const Output &out;
  int left, top;

  SHARED static Sample<RESULT> *tile() {
    __shared__ __align__(16) Sample<RESULT> samples[DIRECT ? 1 : ROWS * COLUMNS * GROUP];
    return samples;
  }

  SHARED bool wanted(int column, int row) const {
    return left + column < out.out.shape.width * PER_PIXEL && top + row < out.out.shape.height;
  }

  template <Type MADE>
  SHARED void put(int column, int row, Run<MADE, GROUP> made) const {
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
    constexpr int SIZE = type_size(RESULT),
                  WIDEST = MAX(8 * GROUP * SIZE, ROUND_UP(OUTPUT_BITS, 8));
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
