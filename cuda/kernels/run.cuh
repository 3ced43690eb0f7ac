// Consecutive samples of a row, in registers, packed as they are in memory.
#pragma once
#include "pixel/plane.h"

template <Type>
struct SampleOf;
#define DECLARE_SAMPLE(T, ...)                                                                     \
  template <>                                                                                      \
  struct SampleOf<TYPE_##T> {                                                                      \
    typedef T Result;                                                                              \
  };
ALL_TYPES(DECLARE_SAMPLE, )

// The C type for a Type.
template <Type TYPE>
using Sample = typename SampleOf<TYPE>::Result;

template <Type TYPE, int N>
struct Run {
  typedef Sample<TYPE> T;
  static constexpr int BITS = type_bits(TYPE), WORDS = CEIL_DIV(N * BITS, 32);
  u32 words[WORDS];

  SHARED T operator[](int i) const {
    if constexpr (BITS == 64)
      return __hiloint2double(words[2 * i + 1], words[2 * i]);
    else
      return FROM_BITS(T, words[i * BITS / 32] >> i * BITS % 32 & (BITS == 1 ? 1 : ~0U));
  }

  // Set samples in rising order, starting from an empty run.
  SHARED void set(int i, T value) {
    u32 &word = words[i * BITS / 32];
    if constexpr (BITS == 1) {
      word |= (u32)value << i % 32;
    } else if constexpr (BITS == 8) {
      word = i % 4 ? __byte_perm(word, value, 0x3210 + ((4 - i % 4) << 4 * (i % 4))) : value;
    } else if constexpr (BITS == 16) {
      word = i % 2 ? __byte_perm(word, value, 0x5410) : value;
    } else {
      word = (u32)BITS_OF(value);
      if constexpr (BITS == 64)
        words[2 * i + 1] = BITS_OF(value) >> 32;
    }
  }
};

// ROW in one 32-bit multiplication, for a Plane or a Source. A row takes at most 2^30 samples.
template <Type TYPE, class Rows>
SHARED auto row_address(const Rows &rows, int y) {
  constexpr u32 SCALE = CEIL_DIV(type_size(TYPE), 2);
  return rows.data + (u64)(y * SCALE) * (u32)((u64)rows.pitch / SCALE);
}

// The widest access that tiles a run of this many bits.
FOLDED int piece_bytes(int bits) { return MIN(bits & -bits, 128) / 8; }

// Piece number `i` of `words`, from or to memory that is aligned for it.
template <int BYTES>
SHARED void read_piece(u32 *words, int i, const u8 *from) {
  if constexpr (BYTES == 16) {
    uint4 piece = __ldg((const uint4 *)from);
    words[4 * i] = piece.x, words[4 * i + 1] = piece.y, words[4 * i + 2] = piece.z,
              words[4 * i + 3] = piece.w;
  } else if constexpr (BYTES == 8) {
    uint2 piece = __ldg((const uint2 *)from);
    words[2 * i] = piece.x, words[2 * i + 1] = piece.y;
  } else if constexpr (BYTES == 4) {
    words[i] = __ldg((const u32 *)from);
  } else {
    u32 piece = BYTES == 2 ? __ldg((const u16 *)from) : __ldg(from);
    words[i * BYTES / 4] |= piece << 8 * (i * BYTES % 4);
  }
}

template <int BYTES>
SHARED void write_piece(const u32 *words, int i, u8 *to) {
  if constexpr (BYTES == 16)
    __stwb((uint4 *)to,
           make_uint4(words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]));
  else if constexpr (BYTES == 8)
    __stwb((uint2 *)to, make_uint2(words[2 * i], words[2 * i + 1]));
  else if constexpr (BYTES == 4)
    __stwb((u32 *)to, words[i]);
  else if constexpr (BYTES == 2)
    __stwb((u16 *)to, (u16)(words[i / 2] >> 16 * (i % 2)));
  else
    __stwb(to, (u8)(words[i / 4] >> 8 * (i % 4)));
}

// From sample `first` of a row, which is a multiple of N and inside it. The run may end past the
// row, in garbage.
template <Type TYPE, int N>
SHARED Run<TYPE, N> read_aligned(const u8 *row, i64 pitch, int first) {
  constexpr int BITS = N * type_bits(TYPE), PIECE = piece_bytes(BITS);
  u64 offset = TYPE == TYPE_bit ? (u32)first / 8 : (u64)(u32)first * type_size(TYPE);
  Run<TYPE, N> run = {};
#pragma unroll
  for (int i = 0; i < BITS / 8 / PIECE; i++)
    if (i == 0 || offset + i * PIECE < pitch)
      read_piece<PIECE>(run.words, i, row + offset + i * PIECE);
  return run;
}

// Written as `?:`, the compiler would index the array, and so move it from registers to memory.
SHARED u32 pick_word(u32 first, u32 second, bool take_second) {
  return __byte_perm(first, second, take_second ? 0x7654 : 0x3210);
}

// From any sample, even one outside the row: reads the aligned pieces around the run, and shifts.
template <Type TYPE, int N>
SHARED Run<TYPE, N> read_unaligned(const u8 *row, i64 pitch, int first) {
  typedef Run<TYPE, N> Result;
  constexpr int PIECE = Result::WORDS >= 4 ? 16 : Result::WORDS >= 2 ? 8 : 4, STEP = PIECE / 4;
  constexpr int PIECES =
      CEIL_DIV(N * Result::BITS + 8 * PIECE - MIN(Result::BITS, 8 * PIECE), 8 * PIECE);
  i64 position = (i64)first * Result::BITS, offset = position >> 3 & -PIECE;
  u32 words[MAX(PIECES * STEP, Result::WORDS + STEP)] = {};
#pragma unroll
  for (int i = 0; i < PIECES; i++)
    if ((u64)(offset + i * PIECE) < pitch)
      read_piece<PIECE>(words, i, row + offset + i * PIECE);
#pragma unroll
  for (int step = STEP / 2; step * 32 >= MAX(Result::BITS, 32); step /= 2)
#pragma unroll
    for (int i = 0; i < Result::WORDS + step; i++)
      words[i] = pick_word(words[i], words[i + step], (u32)position & step * 32);
  Result run;
#pragma unroll
  for (int i = 0; i < Result::WORDS; i++)
    run.words[i] =
        Result::BITS >= 32 ? words[i] : __funnelshift_r(words[i], words[i + 1], (u32)position);
  return run;
}

// `first` is as for read_aligned, and N bits are whole bytes.
template <Type TYPE, int N>
SHARED void store(const Plane &plane, int first, int y, Run<TYPE, N> run) {
  constexpr int BITS = N * type_bits(TYPE), PIECE = piece_bytes(BITS);
  u64 offset = TYPE == TYPE_bit ? (u32)first / 8 : (u64)(u32)first * type_size(TYPE);
#pragma unroll
  for (int i = 0; i < BITS / 8 / PIECE; i++)
    if (i == 0 || offset + i * PIECE < plane.pitch)
      write_piece<PIECE>(run.words, i, row_address<TYPE>(plane, y) + offset + i * PIECE);
}

// The same for a whole warp whose lanes hold consecutive runs, also ones past the row. A run of
// several pieces passes through `staging`, room for the warp's 32 runs: scattered stores would
// cost 1.6 times as much.
template <Type TYPE, int N>
SHARED void store_by_warp(const Plane &plane, int first, int y, Run<TYPE, N> run, u32 *staging) {
  constexpr int BITS = N * type_bits(TYPE), WORDS = piece_bytes(BITS) / 4,
                PIECES = BITS / 32 / WORDS;
  struct alignas(4 * WORDS) Piece {
    u32 words[WORDS];
  } piece;
  int lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < PIECES * WORDS; i++) {
    piece.words[i % WORDS] = run.words[i];
    if (i % WORDS == WORDS - 1)
      ((Piece *)staging)[lane * PIECES + i / WORDS] = piece;
  }
  __syncwarp();
  u64 offset = (u64)(u32)(first - lane * N) * type_bits(TYPE) / 8 + lane * sizeof piece;
#pragma unroll
  for (int i = 0; i < PIECES; i++, offset += 32 * sizeof piece) {
    piece = ((Piece *)staging)[i * 32 + lane];
    if (offset < plane.pitch)
      write_piece<sizeof piece>(piece.words, 0, row_address<TYPE>(plane, y) + offset);
  }
}

template <Type TYPE>
SHARED Sample<TYPE> read_sample(const u8 *row, int index) {
  if constexpr (TYPE == TYPE_bit)
    return __ldg(row + (u32)index / 8) >> (u32)index % 8 & 1;
  else
    return __ldg((const Sample<TYPE> *)row + index);
}
