#include "ops/measures/counts.h"

enum { GROUP = 64, MOST_GROUPS = 1024 };

static Bins bins_between(f64 low, f64 high, int count, Type type) {
  int bits = type_bits(type), exponent = 0;
  // The nudge keeps a sample on the edge between two bins from being rounded into the lower one.
  f64 scale = high == low ? 0 : count / (high / 2 - low / 2) * (1 + 0x1p-50);
  bool by_shift = bits <= 16 && low == floor(low) && MAX(fabs(low), fabs(high)) < 1 << 24 &&
                  frexp((high - low) / count, &exponent) == 0.5 && exponent >= 1;
  Binning binning = !by_shift ? BY_SCALE
                    : high - low == 1 << bits && low == (type_is_signed(type) ? -high : 0)
                        ? BY_TOP_BITS
                        : BY_SHIFT;
  return (Bins){low, high, low / 2, MIN(scale, 0x1p1023), count, binning, exponent - 1};
}

ChannelBins bins_of(const Task *task) {
  Parameter low = parameter_list(task, "low"), high = parameter_list(task, "high");
  ChannelBins bins;
  for (int c = 0; c < NARROW_CHANNELS; c++)
    bins.of[c] = c >= low.count
                     ? bins.of[0]
                     : bins_between(low.values[c], high.values[c], int_parameter(task, "bins"),
                                    task->inputs[0].shape.type);
  return bins;
}

// The samples in some bins, and the sum of their bins' numbers.
typedef struct Class {
  i64 count, moment;
} Class;

// The variance between the lower class and the rest goes with apart^2 / pairs.
SHARED f64 apart(Class lower, Class all) {
  return (f64)all.moment * (f64)lower.count - (f64)lower.moment * (f64)all.count;
}

SHARED f64 pairs(Class lower, Class all) {
  return (f64)lower.count * (f64)(all.count - lower.count);
}

SHARED f64 variance(Class lower, Class all) {
  return pairs(lower, all) ? apart(lower, all) * apart(lower, all) / pairs(lower, all) : 0;
}

// Whether a split between two others, at `bin` or later, can come near this variance.
SHARED bool may_reach(f64 wanted, Class from, Class to, Class all, int bin) {
  f64 growth = MAX((f64)all.moment - (f64)all.count * bin, 0);
  f64 most = apart(from, all) + growth * (f64)(to.count - from.count);
  return to.count > from.count &&
         most * most >= 0.999 * wanted * MIN(pairs(from, all), pairs(to, all));
}

// The first with the most variance. The splits between groups of bins rule most groups out.
VECTORISED static f64 best_split(const u64 *counts, int bins) {
  Class before[MOST_GROUPS + 1];
  int groups = bins / GROUP;
  before[0] = (Class){0, 0};
  for (int g = 0; g < groups; g++) {
    before[g + 1] = before[g];
    for (u32 i = g * GROUP; i < (g + 1U) * GROUP; i++)
      before[g + 1].count += (i64)counts[i], before[g + 1].moment += (i64)counts[i] * i;
  }
  Class all = before[groups];
  f64 known = 0, most = -1, best = NAN;
  for (int g = 0; g < groups; g++)
    known = MAX(known, variance(before[g], all));
  for (int g = 0; g < groups; g++) {
    Class lower = before[g];
    if (!may_reach(known, lower, before[g + 1], all, g * GROUP))
      continue;
    for (int i = g * GROUP; i < (g + 1) * GROUP; i++) {
      lower.count += (i64)counts[i], lower.moment += (i64)counts[i] * i;
      if (counts[i] &&
          variance(lower, all) > most) // The margin keeps rounding from breaking a tie.
        best = i, most = variance(lower, all) * (1 + 1e-14);
    }
  }
  return best;
}

void receive_counts(Task *task, const u64 *counts) {
  f64 *numbers = (f64 *)task->out.data;
  i64 bins = parameter(task, "split") ? int_parameter(task, "bins") : 0;
  for (int i = 0; i < task->shape.width * task->shape.height; i++)
    numbers[i] = bins ? best_split(counts + i * bins, (int)bins) : (f64)(i64)counts[i];
}
