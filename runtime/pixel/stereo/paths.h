// Semi-global aggregation (Hirschmüller, 2008). Both C and CUDA.
//
// Each Neighbour gives a family of lines that cover the image, and two paths run along each line,
// one each way. A diagonal line wraps around the image, so that all are equally long. A path starts
// afresh where it does, which is the same as a jump that costs nothing.
#pragma once
#include "pixel/stereo/cost.h"

// Eight paths then sum to at most 65,535. lua/gpuimg/ops/stereo.lua keeps within it.
enum { MAX_PENALTY = 0xFFFF / 8 - 0xFF };

typedef struct Paths {
  Plane costs;    // u8, a channel per disparity, unless a back end packs or pads them.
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

typedef struct Line {
  int family, length;
  Point start, step;
  u32 width, reciprocal;
} Line;

SHARED Line line_of(Shape shape, int family, int number) {
  Line line = {family,
               line_length(shape, family),
               {family == TO_LEFT ? 0 : number, family == TO_LEFT ? number : 0},
               {-neighbour_dx(family), -neighbour_dy(family)},
               (u32)shape.width,
               ~0U / shape.width};
  return line;
}

SHARED Point point_on(const Line *line, int position) {
  u32 laps = (u32)((u64)position * line->reciprocal >> 32), rest = position - laps * line->width;
  rest = MIN(rest, rest - line->width);
  u32 x = line->start.x + line->step.x * rest;
  x = MIN(MIN(x, x - line->width), x + line->width);
  Point point = {(int)x, line->start.y + line->step.y * position};
  return point;
}

// Whether the point before this one on the line is its neighbour.
SHARED bool is_linked(const Line *line, Point point) {
  return ((u32)(point.x - line->step.x) < line->width) & (point.y >= line->step.y);
}

// Between linked points. Depth tends to change where colour does, so there it falls towards p1.
SHARED u32 jump_penalty(const Paths *paths, int family, u32 edges) {
  // With the half, even an approximate quotient has the right whole part.
  f32 above = (f32)(paths->p2 * MEAN_SLOPE) + 0.5F,
      below = (f32)(MEAN_SLOPE + edge_to(edges, family));
#ifdef __CUDACC__
  int lowered = (int)__fdividef(above, below);
#else
  int lowered = (int)(above / below);
#endif
  return MAX(lowered, MIN(paths->p1, paths->p2));
}
