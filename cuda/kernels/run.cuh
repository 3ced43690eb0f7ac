// Consecutive samples of a row, in registers, packed as they are in memory.
#pragma once
#include "pixel/cast.h"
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
    else if constexpr (TYPE == TYPE_u8)
      return byte_among(0, i);
    else
      return FROM_BITS(T, words[i * BITS / 32] >> i * BITS % 32 & (BITS == 1 ? 1 : ~0U));
  }

  // One instruction, where a shift and a mask are two.
  SHARED u32 byte_among(u32 others, int i) const {
    return __byte_perm(words[i / 4], others, 0x7650 + i % 4);
  }

  SHARED f32 as_f32(int i) const {
    if constexpr (TYPE == TYPE_u8)
      return f32_from_bits(byte_among(0x4B000000, i)) - 8388608.0F;
    else if constexpr (TYPE == TYPE_u16)
      return f32_from_bits(__byte_perm(words[i / 2], 0x4B000000, i % 2 ? 0x7632 : 0x7610)) -
             8388608.0F;
    else
      return CAST(f32, T, (*this)[i]);
  }

  // Word `i` of the samples from `first` on; garbage past the end.
  SHARED u32 word(int first, int i) const {
    int at = MIN(first * BITS / 32 + i, WORDS - 1), shift = first * BITS % 32;
    return shift ? __funnelshift_r(words[at], words[MIN(at + 1, WORDS - 1)], shift) : words[at];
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

// Word `i` of a run whose samples all have these bits.
template <Type TYPE>
SHARED u32 repeated_word(u64 bits, int i) {
  if constexpr (type_bits(TYPE) == 64)
    return bits >> 32 * (i % 2);
  else
    return (u32)bits * (~0U / (~0U >> (32 - type_bits(TYPE))));
}

template <Type TYPE, int N>
SHARED Run<TYPE, N> repeated(u64 bits) {
  Run<TYPE, N> run;
#pragma unroll
  for (int i = 0; i < run.WORDS; i++)
    run.words[i] = repeated_word<TYPE>(bits, i);
  return run;
}

// N samples from `first`, which is a constant.
template <int N, Type TYPE, int M>
SHARED Run<TYPE, N> slice(const Run<TYPE, M> &run, int first) {
  Run<TYPE, N> part;
#pragma unroll
  for (int i = 0; i < part.WORDS; i++)
    part.words[i] = run.word(first, i);
  return part;
}

// The samples of `a` before number `from`, then those of `b`.
template <Type TYPE, int N>
SHARED Run<TYPE, N> spliced(Run<TYPE, N> a, Run<TYPE, N> b, int from) {
#pragma unroll
  for (int i = 0; i < a.WORDS; i++) {
    u32 of_b = __funnelshift_lc(0, ~0U, MAX(from * a.BITS - 32 * i, 0));
    a.words[i] = a.words[i] & ~of_b | b.words[i] & of_b;
  }
  return a;
}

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

// COUNT pieces, from `skipped` pieces after the one that holds sample `first`, apart from those
// that lie outside the row. Unlike its bytes, a row's pieces can be counted in 32 bits.
template <Type TYPE, int BYTES, int COUNT>
SHARED void read_pieces(u32 *words, const u8 *row, i64 pitch, int first, int skipped) {
  constexpr int SAMPLES = MAX(8 * BYTES / type_bits(TYPE), 1);
  int piece = (first & -SAMPLES) / SAMPLES;
  const u8 *from = row + (i64)piece * BYTES;
  asm("" : "+l"(from)); // Or the compiler works it out anew under each condition.
#pragma unroll
  for (int i = 0; i < COUNT; i++)
    if ((u32)(piece + skipped + i) < (u32)((u64)pitch / BYTES))
      read_piece<BYTES>(words, i, from + (skipped + i) * BYTES);
}

// An aligned run of whole words, which may lie outside the row, with some samples on either side.
template <Type TYPE, int N, int BEFORE, int AFTER>
SHARED Run<TYPE, BEFORE + N + AFTER> read_around(const u8 *row, i64 pitch, int first) {
  constexpr int BITS = type_bits(TYPE), BYTES = N * BITS / 8, PIECE = piece_bytes(N * BITS);
  constexpr int SIDE_BITS = MAX(BEFORE, AFTER) * BITS;
  constexpr int SIDE = MIN(SIDE_BITS <= 32 ? 4 : SIDE_BITS <= 64 ? 8 : 16, PIECE);
  constexpr int LEFT = ROUND_UP(BEFORE * BITS, 8 * SIDE) / 8,
                RIGHT = ROUND_UP(AFTER * BITS, 8 * SIDE) / 8;
  Run<TYPE, (LEFT + BYTES + RIGHT) * 8 / BITS> all = {};
  read_pieces<TYPE, SIDE, LEFT / SIDE>(all.words, row, pitch, first, -LEFT / SIDE);
  read_pieces<TYPE, PIECE, BYTES / PIECE>(all.words + LEFT / 4, row, pitch, first, 0);
  read_pieces<TYPE, SIDE, RIGHT / SIDE>(all.words + (LEFT + BYTES) / 4, row, pitch, first,
                                        BYTES / SIDE);
  return slice<BEFORE + N + AFTER>(all, LEFT * 8 / BITS - BEFORE);
}

// Written as `?:`, the compiler would index the array, and so move it from registers to memory.
template <int SKIPPED, int KEPT>
SHARED void skip_words_if(u32 *words, bool skip) {
#pragma unroll
  for (int i = 0; i < KEPT; i++)
    words[i] = __byte_perm(words[i], words[i + SKIPPED], skip ? 0x7654 : 0x3210);
}

// From any sample, even one outside the row: reads the aligned pieces around the run, and shifts.
template <Type TYPE, int N>
SHARED Run<TYPE, N> read_unaligned(const u8 *row, i64 pitch, int first) {
  typedef Run<TYPE, N> Result;
  constexpr int PIECE = Result::WORDS >= 4 ? 16 : Result::WORDS >= 2 ? 8 : 4, STEP = PIECE / 4;
  constexpr int PIECES =
      CEIL_DIV(N * Result::BITS + 8 * PIECE - MIN(Result::BITS, 8 * PIECE), 8 * PIECE);
  u32 position = (u32)first * Result::BITS;
  u32 words[MAX(PIECES * STEP, Result::WORDS + STEP)] = {};
  read_pieces<TYPE, PIECE, PIECES>(words, row, pitch, first, 0);
  if constexpr (STEP >= 4 && Result::BITS <= 64)
    skip_words_if<2, Result::WORDS + 2>(words, position & 64);
  if constexpr (STEP >= 2 && Result::BITS <= 32)
    skip_words_if<1, Result::WORDS + 1>(words, position & 32);
  Result run;
#pragma unroll
  for (int i = 0; i < Result::WORDS; i++)
    run.words[i] =
        Result::BITS >= 32 ? words[i] : __funnelshift_r(words[i], words[i + 1], position);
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
