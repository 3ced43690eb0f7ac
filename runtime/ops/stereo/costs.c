#include "ops/stereo/costs.h"

enum { VECTOR = 32, CHUNK = 1024, SPAN = CHUNK + MAX_CHANNELS, CENSUS_BYTES = 3, SLOPE_BYTES = 3 };

CostRows cost_rows_new(Band *band, Plane features, int lowest, int count) {
  return (CostRows){features, lowest, count,
                    band_scratch(band, (i64)(CENSUS_BYTES + SLOPE_BYTES) * SPAN)};
}

SHARED u8 pair_counts(u8 bits) { return bits - (bits >> 1 & 0x55); }
SHARED u8 nibble_counts(u8 pairs) { return (pairs & 0x33) + (pairs >> 2 & 0x33); }

// matching_cost a byte at a time, which puts four times as many disparities into a vector.
SHARED void pixel_costs(u8 *restrict costs, Feature feature, const u8 *other, int count) {
#pragma GCC unroll 1
  for (int d = 0; d < count; d++) {
    u8 nibbles = 0, slopes = 0;
    UNROLLED
    for (int i = 0; i < CENSUS_BYTES; i++)
      nibbles += nibble_counts(pair_counts((u8)(feature.census >> 8 * i) ^ other[i * SPAN + d]));
    UNROLLED
    for (int i = 0; i < SLOPE_BYTES; i++) {
      u8 a = feature.slopes >> 8 * i, b = other[(CENSUS_BYTES + i) * SPAN + d];
      u8 high = MAX(a, b), low = MIN(a, b);
      slopes += high - low;
    }
    u8 clipped = MIN(slopes, (u8)MAX_SLOPE_COST);
    costs[d] = (nibbles & 0xF) + (nibbles >> 4) + clipped;
  }
}

// A last vector that overlaps the one before is much quicker than a remainder.
VECTORISED static void chunk_costs(u8 *costs, const Feature *own, const u8 *mirrored, int pixels,
                                   int count) {
  int rest = count > VECTOR ? count % VECTOR : 0;
  for (int x = 0; x < pixels; x++, costs += count) {
    const u8 *other = mirrored + pixels - 1 - x;
    pixel_costs(costs, own[x], other, count - rest);
    if (rest)
      pixel_costs(costs + count - VECTOR, own[x], other + count - VECTOR, VECTOR);
  }
}

void cost_row(const CostRows *rows, u8 *costs, int x, int y, int pixels) {
  _Static_assert(SLOPE_BYTES * 2 * MAX_SLOPE <= 0xFF, "the slopes' distance must fit a byte");
  const Feature *right = right_features(rows->features, y);
  for (int done = 0; done < pixels; done += CHUNK) {
    int count = MIN(CHUNK, pixels - done), nearest = x + done + count - 1 - rows->lowest;
    // The right row from its end, so that rising disparities read rising addresses.
    for (int i = 0; i < count + rows->count - 1; i++) {
      Feature feature = right[CLAMP(nearest - i, 0, rows->features.shape.width - 1)];
      u64 bytes = feature.census | (u64)feature.slopes << 8 * CENSUS_BYTES;
      UNROLLED
      for (int byte = 0; byte < CENSUS_BYTES + SLOPE_BYTES; byte++)
        rows->mirrored[byte * SPAN + i] = bytes >> 8 * byte;
    }
    chunk_costs(costs + (i64)done * rows->count, left_features(rows->features, y) + x + done,
                rows->mirrored, count, rows->count);
  }
}

VECTORISED static void coarsen(u8 *costs, i64 count) {
  for (i64 i = 0; i < count; i++)
    costs[i] = coarsened(costs[i]);
}

static void fill_band(Band *band, bool coarse) {
  Plane volume = *(const Plane *)band->context;
  CostRows rows = cost_rows_new(band, band->task->inputs[0].plane,
                                int_parameter(band->task, "min_disparity"), volume.shape.channels);
  for (int y = band->first; y < band->end; y++) {
    cost_row(&rows, ROW(u8, volume, y), 0, y, volume.shape.width);
    if (coarse)
      coarsen(ROW(u8, volume, y), row_bytes(volume.shape));
  }
}

static void plain_band(Band *band) { fill_band(band, false); }
static void coarse_band(Band *band) { fill_band(band, true); }

bool fill_costs(const Task *task, Plane volume) {
  return run_in_bands(task, volume.shape.height, row_samples(volume.shape), 0, plain_band, &volume);
}

bool fill_coarse_costs(const Task *task, Plane volume) {
  return run_in_bands(task, volume.shape.height, row_samples(volume.shape), 0, coarse_band,
                      &volume);
}
