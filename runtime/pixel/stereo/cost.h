// The matching cost of every stereo method. Both C and CUDA.
//
// It is the Hamming distance of 5x5 census signatures plus the difference of slopes. Each view's
// slopes are measured against its own mean slope, so neither exposure nor bit depth matters.
#pragma once
#include "pixel/plane.h"

enum {
  FEATURE_RADIUS = 2,
  FEATURE_WINDOW = 2 * FEATURE_RADIUS + 1,
  MEAN_SLOPE = 16,
  MAX_SLOPE = 31,
  MAX_SLOPE_COST = 12,
  MAX_COST = FEATURE_WINDOW * FEATURE_WINDOW - 1 + MAX_SLOPE_COST,
};

typedef struct __attribute__((aligned(8))) Feature {
  u32 census;
  u32 slopes; // A byte each for red, green and blue, from left to right.
} Feature;

// A pixel's neighbours on the four kinds of line through it.
typedef enum Neighbour { TO_LEFT, ABOVE, ABOVE_LEFT, ABOVE_RIGHT, NEIGHBOURS } Neighbour;

SHARED int neighbour_dx(int neighbour) {
  return neighbour == ABOVE ? 0 : neighbour == ABOVE_RIGHT ? 1 : -1;
}
SHARED int neighbour_dy(int neighbour) { return neighbour == TO_LEFT ? 0 : -1; }

// A pair's features are one image of three times its height: the left view's, the right view's,
// and the left view's edges.
SHARED int view_height(Plane features) { return features.shape.height / 3; }
SHARED Feature *left_features(Plane features, int y) { return ROW(Feature, features, y); }
SHARED Feature *right_features(Plane features, int y) {
  return ROW(Feature, features, view_height(features) + y);
}
// A byte for each Neighbour: how far the colour is from it. About MEAN_SLOPE / 2 is usual.
SHARED u32 *left_edges(Plane features, int y) {
  return ROW(u32, features, 2 * view_height(features) + y);
}

SHARED int edge_to(u32 edges, int neighbour) { return (int)(edges >> 8 * neighbour & 0xFF); }

#define DISTANCE(a, b) (MAX(a, b) - MIN(a, b))

// From 0 to MAX_COST.
SHARED int matching_cost(Feature left, Feature right) {
#ifdef __CUDACC__
  int slopes = __vsadu4(left.slopes, right.slopes);
#else
  // All bytes at once. Their top bits are spare, and take the borrows.
  u32 differences = (left.slopes | 0x808080) - right.slopes,
      negative = ~differences >> 7 & 0x010101;
  u32 distances = ((differences ^ negative * 0x7F) & 0x7F7F7F) + negative;
  int slopes = (u8)(distances * 0x010101 >> 16);
#endif
  return count_bits(left.census ^ right.census) + MIN(slopes, MAX_SLOPE_COST);
}

// Four bits of a cost, in their place. Semi-global matching is as accurate with no more.
enum { COARSE_BITS = 0x1E };
SHARED u8 coarsened(u8 cost) { return MIN(cost, (u8)COARSE_BITS) & COARSE_BITS; }

// Of the left view's pixel (x, y). The match is clamped to the row.
SHARED int cost_at(Plane features, int x, int y, int disparity) {
  return matching_cost(
      left_features(features, y)[x],
      right_features(features, y)[CLAMP(x - disparity, 0, features.shape.width - 1)]);
}
