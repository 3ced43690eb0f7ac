// How a view's pixels become the features of cost.h. Both C and CUDA.
//
// A view has u8 or u16 samples, grey or RGB, with or without alpha. A schedule copies a part of it
// into layers of u16: the grey, and then red, green and blue if there are any. The edge repeats.
#pragma once
#include "pixel/colour.h"
#include "pixel/stereo/census.h"
#include "pixel/stereo/cost.h"

FOLDED int layer_count(int channels) { return channels < 3 ? 1 : 4; }

SHARED u16 layer_in_row(const u8 *row, Shape view, int layer, i64 x) {
#define SAMPLE(c)                                                                                  \
  (view.type == TYPE_u8 ? row[x * view.channels + (c)]                                             \
                        : ((const u16 *)row)[x * view.channels + (c)])
  return layer > 0 || view.channels < 3 ? SAMPLE(MAX(layer - 1, 0))
                                        : GRAY(u16, SAMPLE(0), SAMPLE(1), SAMPLE(2));
#undef SAMPLE
}

// From the sum over a view of the DISTANCE between the greys on a pixel's left and right. It is
// limited, or a blank view's noise would count as texture.
SHARED f32 gain_of(u64 total_slope, Shape view) {
  f32 pixels = (f32)view.width * (f32)view.height;
  return MEAN_SLOPE / MAX((f32)total_slope / pixels, MEAN_SLOPE / 2.0F);
}

// A pixel among its layers.
typedef struct Place {
  const u16 *grey;
  i64 row_step, layer_step; // The latter is 0 if there is only the grey.
} Place;

// Smoothed down the column, and halved, as three of them add up.
SHARED u32 slope_at(const u16 *at, i64 down, f32 gain) {
  int slope = 6 * (at[1] - at[-1]) + at[down + 1] - at[down - 1] + at[1 - down] - at[-1 - down];
  return CLAMP((int)(gain / 16 * (f32)slope + (MAX_SLOPE + 0.5F)), 0, 2 * MAX_SLOPE);
}

SHARED Feature feature_at(Place place, f32 gain) {
  const Census census = {FEATURE_WINDOW, FEATURE_WINDOW, false};
  const u16 *corner = place.grey - FEATURE_RADIUS * place.row_step - FEATURE_RADIUS;
  Feature feature = {0, 0};
  UNROLLED
  for (int i = 0; i < FEATURE_WINDOW * FEATURE_WINDOW - 1; i++) {
    int cell = census_comparison(census, i).lesser;
    u16 grey = corner[cell / FEATURE_WINDOW * place.row_step + cell % FEATURE_WINDOW];
    feature.census |= (u32)(grey < *place.grey) << i;
  }
  UNROLLED
  for (int c = 0; c < 3; c++)
    feature.slopes |= slope_at(place.grey + (c + 1) * place.layer_step, place.row_step, gain)
                      << 8 * c;
  return feature;
}

SHARED u32 edges_at(Place place, f32 gain) {
  u32 edges = 0;
  UNROLLED
  for (int neighbour = 0; neighbour < NEIGHBOURS; neighbour++) {
    int most = 0;
    UNROLLED
    for (int c = 0; c < 3; c++) {
      const u16 *own = place.grey + (c + 1) * place.layer_step;
      int other = own[neighbour_dy(neighbour) * place.row_step + neighbour_dx(neighbour)];
      most = MAX(most, DISTANCE(*own, other));
    }
    edges |= (u32)MIN((int)(gain * (f32)most), 255) << 8 * neighbour;
  }
  return edges;
}
