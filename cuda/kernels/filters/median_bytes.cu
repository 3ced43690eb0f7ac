// A thread slides WINDOWS neighbouring windows down one channel, with histograms of their keys and
// of the keys' high digits. A word holds a count for each window, so one addition counts a sample
// for all that cover it. The time does not depend on the samples.
#include "tile.cuh"

constexpr int DIGITS = 16, KEYS = DIGITS * DIGITS, COUNT_BITS = 32 / WINDOWS;
constexpr u32 FULL = (1 << COUNT_BITS) - 1, ONES = ~0U / FULL;
// The samples of a row that the windows cover, and those of them that are read a row ahead.
constexpr int SPAN = SIZE + WINDOWS - 1, AHEAD = MIN(SPAN, 64);

// Ones in the counts of the windows that cover sample i of the span.
SHARED u32 covering(int i) {
  return ONES >> COUNT_BITS * MAX(WINDOWS - 1 - i, 0) & ONES << COUNT_BITS * MAX(i - SIZE + 1, 0);
}

// All ones in each count whose top bit is set.
SHARED u32 overflowed(u32 counts) {
  u32 mask;
  asm("prmt.b32 %0, %1, 0, %2;" : "=r"(mask) : "r"(counts), "n"(WINDOWS == 4 ? 0xBA98 : 0xBB99));
  return mask;
}

// For each window, how many digits' counts can be added to `sums` before its top bit is set. Adds
// those.
template <class Counts>
SHARED u32 add_while_room(u32 &sums, Counts counts_of) {
  u32 digits = 0, running = sums;
#pragma unroll
  for (int digit = 0; digit < DIGITS - 1; digit++) {
    u32 past = overflowed(running += counts_of(digit));
    digits += ~past & ONES;
    sums = sums & past | running & ~past;
  }
  return digits;
}

// Each lane keeps to its own bank.
struct Histograms {
  u32 (*counts)[32];

  SHARED u32 &of_key(u32 key) const { return counts[key][threadIdx.x]; }
  SHARED u32 &of_digit(u32 digit) const { return of_key(KEYS + digit); }

  SHARED void add(u32 sample, u32 ones) const {
    atomicAdd(&of_key(sample ^ FLIP), ones);
    atomicAdd(&of_digit((sample ^ FLIP) / DIGITS), ones);
  }

  // A key in the place of each window's count.
  SHARED u32 medians() const {
    u32 sums = ONES * (FULL / 2 - SIZE * SIZE / 2);
    u32 firsts = DIGITS * add_while_room(sums, [&](int digit) { return of_digit(digit); });
    return firsts + add_while_room(sums, [&](int digit) {
             u32 joined = 0;
#pragma unroll
             for (int at = 0; at < 32; at += COUNT_BITS) {
               u32 word = of_key((firsts >> at & FULL) + digit);
               joined = at ? joined & ~(FULL << at) | word & FULL << at : word;
             }
             return joined;
           });
  }
};

struct Span {
  const u8 *row;
  int last; // Windows past the end of the row read no further than this sample.
  u32 ahead[AHEAD];

  SHARED u32 read(int i) const { return __ldg(row + (i < SIZE ? i : MIN(i, last)) * CHANNELS); }

  SHARED void start(const u8 *from) {
    row = from;
#pragma unroll
    for (int i = 0; i < AHEAD; i++)
      ahead[i] = read(i);
  }

  SHARED void count(Histograms histograms, int sign) const {
#pragma unroll
    for (int i = 0; i < AHEAD; i++)
      histograms.add(ahead[i], sign * covering(i));
#pragma unroll 32
    for (int i = AHEAD; i < SPAN; i++)
      histograms.add(read(i), sign * covering(i));
  }
};

KERNEL __launch_bounds__(32) median_bytes(Plane out, Plane in, int columns, int rows) {
  __shared__ u32 counts[KEYS + DIGITS][32];
  int item = tile_column(columns) * 32 + threadIdx.x, top = tile_row(columns) * rows;
  int x = item / CHANNELS * WINDOWS, first = x * CHANNELS + item % CHANNELS;
  int windows = MIN(WINDOWS, out.shape.width - x), bottom = MIN(top + rows, out.shape.height);
  if (windows <= 0)
    return;
  Histograms histograms = {counts};
  for (int key = 0; key < KEYS + DIGITS; key++)
    histograms.of_key(key) = 0;

  Span entering, leaving;
  entering.last = leaving.last = SIZE + windows - 2;
  entering.start(ROW(u8, in, top) + first);
  auto enter = [&](int y) {
    entering.count(histograms, 1);
    entering.start(ROW(u8, in, MIN(y + 1, in.shape.height - 1)) + first);
  };
#pragma unroll 1
  for (int y = top; y < top + SIZE - 1; y++)
    enter(y);
#pragma unroll 1
  for (int y = top; y < bottom; y++) {
    enter(y + SIZE - 1);
    leaving.start(ROW(u8, in, y) + first);
    u32 medians = histograms.medians();
#pragma unroll
    for (int i = 0; i < WINDOWS; i++)
      if (i < windows)
        ROW(u8, out, y)[first + i * CHANNELS] = medians >> i * COUNT_BITS ^ FLIP;
    leaving.count(histograms, -1);
  }
}
