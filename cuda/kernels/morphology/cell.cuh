// A cell is the keys (pixel/window.h) of a few samples, in the form whose minimum is cheapest. GPUs
// have a minimum of two 16-bit halves and none of four bytes, so a byte rides in the top of a half,
// over garbage that only breaks ties.
#pragma once
#include "pixel/window.h"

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

SHARED Cell least(Cell a, Cell b) {
#pragma unroll
  for (int i = 0; i < KEYS; i++)
    a.keys[i] = least(a.keys[i], b.keys[i]);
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

SHARED Cell to_cell(Run<TYPE, CELL> run, Key flip) {
  Cell cell;
#pragma unroll
  for (int i = 0; i < KEYS; i++)
    cell.keys[i] = type_is_float(TYPE) ? FLOAT_KEY(Key, run[i], flip)
                   : BITS == 8         ? (run.words[i / 2] ^ flip) << (i % 2 ? 0 : 8)
                                       : run.words[i] ^ flip;
  return cell;
}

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

// Bit i is set if sample x + i lies outside a row of `samples`.
SHARED u32 outside_row(i64 x, int samples) {
  int before = CLAMP(-x, 0, 32), inside = CLAMP(samples - x, 0, 32);
  return __funnelshift_lc(~0U, 0, before) | __funnelshift_lc(0, ~0U, inside);
}

// The cell at (x, y), which may lie partly or wholly outside.
SHARED Cell read_cell(const Input0 &in, Shape shape, i64 x, i64 y, Key flip) {
  if (x <= -CELL || x >= row_samples(shape) || (u64)y >= shape.height)
    return nothing();
  Cell cell = to_cell(in.read<CELL>(x, y), flip);
  if (x < 0 || x + CELL > row_samples(shape)) {
    u32 outside = outside_row(x, row_samples(shape));
#pragma unroll
    for (int i = 0; i < (BITS == 1 ? 1 : CELL); i++)
      cell.keys[key_index(i)] |= BITS == 1             ? outside
                                 : !(outside >> i & 1) ? 0
                                 : BITS <= 16          ? 0xFFFFU << 16 * half_index(i)
                                                       : ~Key(0);
  }
  return cell;
}

// A block's row in a grid from cover_tiles(). It may lie past the end.
SHARED int block_y() { return blockIdx.z * gridDim.y + blockIdx.y; }

// An epilogue that gives bits writes at least a byte.
constexpr int CELLS_PER_WRITE = Output::TYPE == TYPE_bit ? CEIL_DIV(8, CELL) : 1;
constexpr int WRITE = CELLS_PER_WRITE * CELL;

// out[i] = the least of get(i)..get(i + size - 1), where size >= GROUP - 1. As in van Herk's
// algorithm, the windows of a group of results share their middle, and differ by a suffix and a
// prefix.
template <int GROUP, int COUNT, class Get>
SHARED void slide(Cell (&out)[COUNT], int size, Get get) {
  constexpr int GROUPS = COUNT / GROUP;
#pragma unroll
  for (int first = 0; first < COUNT; first += GROUP)
    out[first + GROUP - 1] = nothing();
#pragma unroll(GROUPS > 2 ? 1 : 8 / GROUPS)
  for (int i = GROUP - 1; i < size; i++)
#pragma unroll
    for (int first = 0; first < COUNT; first += GROUP)
      out[first + GROUP - 1] = least(out[first + GROUP - 1], get(first + i));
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
