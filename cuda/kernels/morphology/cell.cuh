// A cell is the keys (pixel/window.h) of a few samples, in the form whose minimum is cheapest. GPUs
// have a minimum of two 16-bit halves and none of four bytes, so a byte rides in the top of a half,
// over garbage that only breaks ties.
#pragma once
#include "pixel/window.h"
#include "tile.cuh"

constexpr Type TYPE = Input0::TYPE;
constexpr int BITS = type_bits(TYPE), CHANNELS = Input0::CHANNELS;
constexpr int CELL = BITS == 1 ? 32 : BITS <= 16 ? 8 : 128 / BITS; // Samples.

template <bool WIDE>
struct KeyOf {
  typedef u32 Result;
};
template <>
struct KeyOf<true> {
  typedef u64 Result;
};
// One key, two halves or 32 bits.
typedef KeyOf<BITS == 64>::Result Key;
constexpr int KEYS = BITS == 1 ? 1 : 16 / sizeof(Key);

struct alignas(KEYS * sizeof(Key)) Cell {
  Key keys[KEYS];
};

SHARED Key least(Key a, Key b) {
  return BITS == 1 ? a & b : BITS <= 16 ? __vminu2(a, b) : min(a, b);
}

// The two minima become one instruction only if they stand side by side.
SHARED Key least(Key a, Key b, Key c) {
  return BITS == 8 || BITS == 16 ? __vimin3_u16x2(a, b, c) : least(least(a, b), c);
}

SHARED Cell least(Cell a, Cell b) {
#pragma unroll
  for (int i = 0; i < KEYS; i++)
    a.keys[i] = least(a.keys[i], b.keys[i]);
  return a;
}

SHARED Cell least(Cell a, Cell b, Cell c) {
#pragma unroll
  for (int i = 0; i < KEYS; i++)
    a.keys[i] = least(a.keys[i], b.keys[i], c.keys[i]);
  return a;
}

SHARED Cell nothing() {
  Cell cell;
#pragma unroll
  for (int i = 0; i < KEYS; i++)
    cell.keys[i] = -1;
  return cell;
}

// Where sample i of a cell is.
FOLDED int key_index(int i) { return BITS == 8 ? i / 4 * 2 + i % 2 : BITS == 16 ? i / 2 : i; }
FOLDED int half_index(int i) { return BITS == 8 ? i / 2 % 2 : i % 2; }
// The samples in the halves of key k.
FOLDED int low_sample(int k) { return BITS == 8 ? k / 2 * 4 + k % 2 : 2 * k; }
FOLDED int high_sample(int k) { return low_sample(k) + (BITS == 8 ? 2 : 1); }

// One half of `low` and one of `high`.
SHARED u32 join_halves(u32 low, int low_half, u32 high, int high_half) {
  return __byte_perm(low, high, (low_half ? 0x32 : 0x10) | (high_half ? 0x7600 : 0x5400));
}

SHARED Key flip_for(bool dilate) {
  u64 flip = key_flip(TYPE, dilate);
  return BITS == 64 ? flip : repeated_word<TYPE>(flip, 0);
}

// A cell's samples, or their keys, as they lie in memory.
typedef Run<TYPE, CELL> Packed;

SHARED Packed to_keys(Packed samples, Key flip) {
  Packed keys;
#pragma unroll
  for (int w = 0; w < Packed::WORDS; w++)
    if constexpr (type_is_float(TYPE))
      keys.words[w] = FLOAT_KEY(Key, samples[w * 32 / BITS], flip) >> w * 32 % BITS;
    else
      keys.words[w] = samples.words[w] ^ flip;
  return keys;
}

// The cell that starts `first` samples into packed keys.
SHARED Cell cell_at(const u32 *words, int first) {
  Cell cell;
#pragma unroll
  for (int k = 0; k < KEYS; k++) {
    int bit = BITS <= 16 ? (first + low_sample(k)) * BITS - 8 * (BITS == 8) : (first + k) * BITS;
    const u32 *at = words + (bit + 8) / 32;
    cell.keys[k] = BITS == 64         ? at[0] | (u64)at[1] << 32
                   : bit % 32 == 0    ? at[0]
                   : (bit & 31) == 24 ? at[0] << 8
                                      : __funnelshift_r(at[0], at[1], bit);
  }
  return cell;
}

SHARED Cell to_cell(Packed samples, Key flip) { return cell_at(to_keys(samples, flip).words, 0); }

template <int CELLS>
SHARED Run<TYPE, CELLS * CELL> to_run(const Cell (&cells)[CELLS], Key flip) {
  Run<TYPE, CELLS * CELL> run;
  constexpr int WORDS = run.WORDS / CELLS;
#pragma unroll
  for (int w = 0; w < run.WORDS; w++) {
    const Key *keys = cells[w / WORDS].keys;
    int i = w % WORDS;
    if constexpr (type_is_float(TYPE))
      run.words[w] = FLOAT_BITS(Key, keys[i * 32 / BITS], flip) >> (i * 32 % BITS);
    else
      run.words[w] =
          (BITS == 8 ? __byte_perm(keys[2 * i], keys[2 * i + 1], 0x7351) : keys[i]) ^ flip;
  }
  return run;
}

SHARED int nearest_row(Shape shape, int y) { return __vimin_s32_relu(y, shape.height - 1); }

// Packed keys that are ones, except for the samples from `first` up to `end`.
SHARED Packed ones_outside(int first, int end) {
  Packed ones = repeated<TYPE, CELL>(~0ULL >> (64 - BITS));
  return spliced(spliced(ones, {}, first), ones, end);
}

// Reads the cells at x, which may lie partly or wholly outside. It has no branch, so that a
// thread's loads overlap. Positions are unsigned only so that they may pass 2^31.
template <bool ALIGNED = true>
struct Column {
  const Input0 &in;
  u32 height;
  int at, end;

  SHARED Column(const Input0 &in, Shape shape, u32 x) : in(in), height(shape.height) {
    u32 samples = row_samples(shape), before = ALIGNED ? 0 : CELL - 1;
    bool inside = x + before < samples + before;
    at = inside ? x : 0, end = inside ? MIN((int)samples - at, CELL) : 0;
  }
  SHARED Packed samples(u32 y) const { return in.read<CELL>(at, y < height ? y : 0); }
  SHARED Packed keys(Packed samples, u32 y, Key flip) const {
    Packed keys = to_keys(samples, flip), outside = ones_outside(ALIGNED ? 0 : MAX(-at, 0), end);
#pragma unroll
    for (int w = 0; w < Packed::WORDS; w++)
      keys.words[w] |= y < height ? outside.words[w] : ~0U;
    return keys;
  }
  SHARED Packed keys(u32 y, Key flip) const { return keys(samples(y), y, flip); }
};

// An epilogue that gives bits writes at least a byte.
constexpr int CELLS_PER_WRITE = Output::TYPE == TYPE_bit ? CEIL_DIV(8, CELL) : 1;
constexpr int WRITE = CELLS_PER_WRITE * CELL;

// out[i] = the least of get(i)..get(i + size - 1), where size >= GROUP - 1. As in van Herk's
// algorithm, the windows of a group of results share their middle, and differ by a suffix and a
// prefix.
template <int GROUP, int COUNT, class Get>
SHARED void slide(Cell (&out)[COUNT], int size, Get get) {
  constexpr int GROUPS = COUNT / GROUP;
  bool odd = (size - GROUP + 1) % 2;
#pragma unroll
  for (int first = 0; first < COUNT; first += GROUP)
    out[first + GROUP - 1] = odd ? get(first + GROUP - 1) : nothing();
#pragma unroll(GROUPS > 1 ? 1 : 4)
  for (int i = GROUP - 1 + odd; i < size; i += 2)
#pragma unroll
    for (int first = 0; first < COUNT; first += GROUP)
      out[first + GROUP - 1] = least(out[first + GROUP - 1], get(first + i), get(first + i + 1));
#pragma unroll
  for (int first = 0; first < COUNT; first += GROUP) {
#pragma unroll
    for (int i = first + GROUP - 2; i >= first; i--)
      out[i] = least(out[i + 1], get(i));
    Cell prefix;
#pragma unroll
    for (int i = first + 1; i < first + GROUP; i++) {
      prefix = i == first + 1 ? get(size + i - 1) : least(prefix, get(size + i - 1));
      out[i] = least(out[i], prefix);
    }
  }
}
