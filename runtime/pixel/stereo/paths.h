// Semi-global aggregation (Hirschmüller, 2008). Both C and CUDA.
//
// Each Neighbour gives a family of lines that cover the image, and two paths run along each line,
// one each way. A diagonal line wraps around the image, so that all are equally long. A path starts
// afresh where it does, which is the same as a jump that costs nothing.
#pragma once
#include "pixel/stereo/cost.h"

// Eight paths then sum to at most 65,535. lua/gpuimg/stereo/paths.lua keeps within it.
enum { MAX_PENALTY = 0xFFFF / 8 - 0xFF };

typedef struct Paths {
  Plane costs;    // u8. It may have more channels than `count`.
  Plane features; // For the edges. Without data, a jump always costs p2.
  int count;      // Of the disparities.
  int families;   // The first so many Neighbours.
  int p1, p2;
} Paths;

typedef struct Point {
  int x, y;
} Point;

SHARED int line_count(Shape shape, int family) {
  return family == TO_LEFT ? shape.height : shape.width;
}
SHARED int line_length(Shape shape, int family) {
  return family == TO_LEFT ? shape.width : shape.height;
}

SHARED Point point_on_line(Shape shape, int family, int line, int position) {
  Point point = {position, line};
  if (family == TO_LEFT)
    return point;
  int drift = family == ABOVE ? 0 : position < shape.width ? position : position % shape.width;
  point.x = line + (family == ABOVE_RIGHT ? shape.width - drift : drift);
  point.x -= point.x < shape.width ? 0 : shape.width;
  point.y = position;
  return point;
}

SHARED u32 edges_of(const Paths *paths, Point point) {
  return paths->features.data ? left_edges(paths->features, point.y)[point.x] : 0;
}

// Whether the point before this one on its line is its neighbour.
SHARED bool is_linked(Shape shape, int family, Point point) {
  return (u32)(point.x + neighbour_dx(family)) < (u32)shape.width &&
         point.y + neighbour_dy(family) >= 0;
}

// Between linked points. Depth tends to change where colour does, so there it falls towards p1.
SHARED u32 jump_penalty(const Paths *paths, int family, u32 edges) {
  u32 lowered = (u32)paths->p2 * MEAN_SLOPE / (MEAN_SLOPE + edge_to(edges, family));
  return MAX(lowered, (u32)MIN(paths->p1, paths->p2));
}
