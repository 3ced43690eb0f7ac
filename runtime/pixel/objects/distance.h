// The exact distance transform. Both C and CUDA.
//
// A pixel's distance is the least, over the columns, of a cost made from how far away the column is
// and the column's `gap`: the distance up or down it, from the pixel's row, to an off pixel. The
// leftmost best column never moves left as the pixel moves right. So it is found by bisection for
// the first pixel of each word, an anchor, and the word's pixels try only the columns between two
// anchors' best.
#pragma once
#include "pixel/objects/words.h"

typedef enum Metric { METRIC_EUCLIDEAN, METRIC_MANHATTAN, METRIC_CHESSBOARD } Metric;

enum {
  STRIP_ROWS = 32,
  // While width + height is at most this, costs fit 32 bits.
  NARROW_COST_SPAN = 46000
};

// Gaps are not stored. They follow from three numbers for each column of each strip of rows.
typedef struct Gaps {
  int width, strips;
  u32 none;           // The gap of a column with no off pixel; more than any distance.
  u32 *off;           // A bit for each row.
  u32 *above, *below; // The gaps beyond the strip's first row and its last.
} Gaps;

SHARED Gaps gaps_in(void *memory, Shape shape) {
  int strips = CEIL_DIV(shape.height, STRIP_ROWS);
  i64 count = (i64)strips * shape.width;
  u32 *off = (u32 *)memory, none = (u32)shape.width + shape.height;
  Gaps gaps = {shape.width, strips, none, off, off + count, off + 2 * count};
  return gaps;
}

SHARED i64 gaps_bytes(Shape shape) {
  return 3 * (i64)sizeof(u32) * CEIL_DIV(shape.height, STRIP_ROWS) * shape.width;
}

SHARED u32 gap_up(u32 off, u32 above, int row) {
  off <<= STRIP_ROWS - 1 - row;
  return off ? (u32)leading_zeros(off) : above + row;
}

SHARED u32 gap_down(u32 off, u32 below, int row) {
  off >>= row;
  return STRIP_ROWS - 1 + (off ? -(u32)leading_zeros(off & -off) : below - row);
}

// `above` of the next strip down, and `below` of the next strip up.
SHARED u32 next_above(Gaps gaps, u32 off, u32 above) {
  return MIN(gap_up(off, above, STRIP_ROWS - 1) + 1, gaps.none);
}
SHARED u32 next_below(Gaps gaps, u32 off, u32 below) {
  return MIN(gap_down(off, below, 0) + 1, gaps.none);
}

SHARED u32 gap_at(Gaps gaps, int x, int y) {
  i64 i = (i64)((u32)y / STRIP_ROWS) * gaps.width + x;
  int row = (int)((u32)y % STRIP_ROWS);
  u32 up = gap_up(gaps.off[i], gaps.above[i], row),
      down = gap_down(gaps.off[i], gaps.below[i], row);
  return MIN(MIN(up, down), gaps.none);
}

// As a T, for a column `across` away. COST takes the GAP_COST, which is its own value at 0 across.
#define GAP_COST(T, metric, gap) ((metric) == METRIC_EUCLIDEAN ? (T)(gap) * (gap) : (T)(gap))
#define COST(T, metric, across, gap_cost)                                                          \
  ((metric) == METRIC_EUCLIDEAN   ? (T)(across) * (T)(across) + (gap_cost)                         \
   : (metric) == METRIC_MANHATTAN ? (T)MAX(across, -(across)) + (gap_cost)                         \
                                  : MAX((T)MAX(across, -(across)), gap_cost))

// A cost up to here has an exact f32, and so needs no f64 for its root.
enum { EXACT_COST = 1 << 24 };

SHARED f32 near_distance(Metric metric, int cost) {
  return metric == METRIC_EUCLIDEAN ? sqrt((f32)cost) : (f32)cost;
}

SHARED f32 distance_of(Metric metric, u64 cost, u32 none) {
  return cost >= GAP_COST(u64, metric, none) ? f32_from_bits(0x7F800000)
         : cost < EXACT_COST                 ? near_distance(metric, (int)cost)
         : metric == METRIC_EUCLIDEAN        ? (f32)sqrt((f64)cost)
                                             : (f32)cost;
}

typedef struct Span {
  int first, last;
} Span;

// Where the best columns lie for the pixels between these two anchors, which may be past the ends.
SHARED Span between_anchors(const int *best, int width, int before, int after) {
  Span span = {before < 0 ? 0 : best[before],
               after < CEIL_DIV(width, WORD_PIXELS) ? best[after] : width - 1};
  return span;
}

// Round by round the step halves from this one. Each takes every other anchor from `step - 1`.
SHARED int first_anchor_step(int anchors) { return 1 << (31 - leading_zeros(anchors)); }

// No column that is further than the anchor's own gap can be its best.
SHARED Span anchor_candidates(const int *best, int width, int anchor, int step, u32 gap) {
  Span span = between_anchors(best, width, anchor - step, anchor + step);
  int x = anchor * WORD_PIXELS, reach = (int)MIN(gap, (u32)width);
  span.first = MAX(span.first, x - reach), span.last = MIN(span.last, x + reach);
  return span;
}
