// From a mask to its distances in a `metric`.
#include "pixel/objects/distance.h"
#include "cpu/band.h"
#include "ops/objects/word_loops.h"

VECTORISED static void transpose_strips(Band *band) {
  Gaps gaps = *(const Gaps *)band->context;
  Plane mask = band->task->inputs[0].plane;
  for (int strip = band->first; strip < band->end; strip++) {
    int top = strip * STRIP_ROWS, rows = MIN(mask.shape.height - top, STRIP_ROWS);
    for (int x = 0; x < gaps.width; x += WORD_PIXELS) {
      u32 columns[WORD_PIXELS] = {0};
      for (int row = 0; row < rows; row++) {
        u32 off = ~ROW(u32, mask, top + row)[x / WORD_PIXELS];
        EACH_PIXEL(i) columns[i] |= (off >> i & 1) << row;
      }
      put_pixels(gaps.off + (i64)strip * gaps.width + x, columns, gaps.width - x);
    }
  }
}

// The band's rows are columns.
VECTORISED static void scan_columns(Band *band) {
  Gaps gaps = *(const Gaps *)band->context;
  i64 width = gaps.width, last = (gaps.strips - 1) * width, first = band->first, end = band->end;
  for (i64 x = first; x < end; x++)
    gaps.above[x] = gaps.below[last + x] = gaps.none;
  for (i64 strip = 0; strip < last; strip += width) {
    for (i64 i = strip + first; i < strip + end; i++)
      gaps.above[i + width] = next_above(gaps, gaps.off[i], gaps.above[i]);
    for (i64 i = last - strip + first; i < last - strip + end; i++)
      gaps.below[i - width] = next_below(gaps, gaps.off[i], gaps.below[i]);
  }
}

#define DEFINE_SEARCHES(T)                                                                         \
  SHARED int best_column_##T(Metric metric, const u32 *gap, Span span, int x) {                    \
    T least = ~(T)0;                                                                               \
    u32 best = ~0U;                                                                                \
    for (int c = span.first; c <= span.last; c++)                                                  \
      least = MIN(least, COST(T, metric, c - x, GAP_COST(T, metric, gap[c])));                     \
    for (int c = span.first; c <= span.last; c++) {                                                \
      u32 worse = -(u32)(COST(T, metric, c - x, GAP_COST(T, metric, gap[c])) != least);            \
      best = MIN(best, c | worse);                                                                 \
    }                                                                                              \
    return (int)best;                                                                              \
  }                                                                                                \
                                                                                                   \
  SHARED void measure_word_##T(Metric metric, const u32 *gap, Span span, int x, u32 none,          \
                               f32 *distances) {                                                   \
    T least[WORD_PIXELS], all = 0;                                                                 \
    memset(least, 0xFF, sizeof least);                                                             \
    for (int c = span.first; c <= span.last; c++) {                                                \
      T gap_cost = GAP_COST(T, metric, gap[c]);                                                    \
      EACH_PIXEL(i) least[i] = MIN(least[i], COST(T, metric, x - c + i, gap_cost));                \
    }                                                                                              \
    EACH_PIXEL(i) all |= least[i];                                                                 \
    if (all < MIN(GAP_COST(u64, metric, none), EXACT_COST)) {                                      \
      EACH_PIXEL(i) distances[i] = near_distance(metric, (int)least[i]);                           \
    } else {                                                                                       \
      EACH_PIXEL(i) distances[i] = distance_of(metric, least[i], none);                            \
    }                                                                                              \
  }
DEFINE_SEARCHES(u32)
DEFINE_SEARCHES(u64)

// Most pixels are near one that is off. So a word first tries the columns within NEAR of each
// pixel, in 16 bits and with no anchors. Greater gaps than FAR_GAP count as that.
enum { NEAR = 32, NEAR_STRIDE = 4, FAR_GAP = 2 * NEAR };

// False if a column that is further away may be better.
SHARED bool measure_near(Metric metric, const u16 *gap_costs, int room, f32 *distances) {
  u16 least[WORD_PIXELS];
  EACH_PIXEL(i) least[i] = gap_costs[i] & -(i < room);
  for (int tried = 0; tried < NEAR; tried += NEAR_STRIDE) {
    u16 most = 0;
    EACH_PIXEL(i) {
      UNROLLED
      for (int step = 1; step <= NEAR_STRIDE; step++) {
        int across = tried + step;
        u16 gap_cost = MIN(gap_costs[i - across], gap_costs[i + across]);
        u16 cost = COST(u16, metric, across, gap_cost);
        least[i] = MIN(least[i], cost);
      }
      most = MAX(most, least[i]);
    }
    if (most <= GAP_COST(int, metric, tried + NEAR_STRIDE + 1)) {
      EACH_PIXEL(i) distances[i] = near_distance(metric, least[i]);
      return true;
    }
  }
  return false;
}

SHARED void find_anchors(Metric metric, Gaps gaps, const u32 *gap, int *best) {
  int words = CEIL_DIV(gaps.width, WORD_PIXELS);
  for (int step = first_anchor_step(words); step; step /= 2)
    for (int word = step - 1; word < words; word += 2 * step) {
      int x = word * WORD_PIXELS;
      Span span = anchor_candidates(best, gaps.width, word, step, gap[x]);
      best[word] = span.first == span.last         ? span.first
                   : gaps.none <= NARROW_COST_SPAN ? best_column_u32(metric, gap, span, x)
                                                   : best_column_u64(metric, gap, span, x);
    }
}

SHARED void measure_rows_in(Metric metric, Band *band) {
  Gaps gaps = *(const Gaps *)band->context;
  Plane out = band->task->out;
  int width = gaps.width, words = words_per_row(out.shape), padded = width + WORD_PIXELS + 2 * NEAR;
  u32 *gap = band_scratch(band, (i64)sizeof *gap * width);
  u16 *near_costs = band_scratch(band, (i64)sizeof *near_costs * padded);
  int *best = band_scratch(band, (i64)sizeof *best * words);
  for (int x = 0; x < padded; x++)
    near_costs[x] = GAP_COST(u16, metric, FAR_GAP);
  near_costs += NEAR;
  for (int y = band->first; y < band->end; y++) {
    INDEPENDENT
    for (int x = 0; x < width; x++) {
      u32 own = gap[x] = gap_at(gaps, x, y);
      near_costs[x] = GAP_COST(u16, metric, own < MIN(gaps.none, FAR_GAP) ? own : FAR_GAP);
    }
    bool anchored = false, near = true;
    for (int word = 0, x = 0; word < words; word++, x += WORD_PIXELS) {
      f32 rest[WORD_PIXELS], *distances = x + WORD_PIXELS <= width ? ROW(f32, out, y) + x : rest;
      if (!near || !measure_near(metric, near_costs + x, width - x, distances)) {
        if (!anchored)
          find_anchors(metric, gaps, gap, best);
        anchored = true;
        Span span = between_anchors(best, width, word, word + 1);
        if (gaps.none <= NARROW_COST_SPAN)
          measure_word_u32(metric, gap, span, x, gaps.none, distances);
        else
          measure_word_u64(metric, gap, span, x, gaps.none, distances);
        near = distances[WORD_PIXELS - 1] <= NEAR;
      }
      if (distances == rest)
        put_pixels(ROW(f32, out, y) + x, rest, width - x);
    }
  }
}

VECTORISED static void measure_rows(Band *band) {
  Metric metric = int_parameter(band->task, "metric");
  if (metric == METRIC_EUCLIDEAN)
    measure_rows_in(METRIC_EUCLIDEAN, band);
  else if (metric == METRIC_MANHATTAN)
    measure_rows_in(METRIC_MANHATTAN, band);
  else
    measure_rows_in(METRIC_CHESSBOARD, band);
}

static bool distance(Task *task) {
  Shape shape = task->shape;
  void *memory = task_scratch(task, gaps_bytes(shape));
  if (!memory)
    return false;
  Gaps gaps = gaps_in(memory, shape);
  return run_in_bands(task, gaps.strips, (i64)shape.width * STRIP_ROWS, 0, transpose_strips,
                      &gaps) &&
         run_in_bands(task, shape.width, gaps.strips, 0, scan_columns, &gaps) &&
         run_in_bands(task, shape.height, 4LL * shape.width, 0, measure_rows, &gaps);
}

OPERATION(distance, .keep = true, .run_on_cpu = distance);
