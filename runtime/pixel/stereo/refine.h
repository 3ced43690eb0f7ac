// The joint bilateral disparity filter. Both C and CUDA.
//
// A pixel near a step in depth takes, from its own value and the four in the middle of its window's
// sides, the one that agrees best with the window, where near pixels of a like colour count most.
#pragma once
#include "pixel/plane.h"
#ifndef __CUDACC__
#include <stdlib.h>
#endif

enum { CHOICES = 5, LONGEST_RUN = 8 };

typedef struct Refinement {
  Plane disparity, guide; // f32 and u8 red, green, blue, blue, each with a margin of `radius`.
  int radius;
  f32 colour_falloff, space_falloff; // One over the squared distance at which weights end.
} Refinement;

SHARED bool is_known(f32 disparity) { return disparity - disparity == 0; }

// The greatest difference in red, green or blue.
SHARED int colour_distance(u32 a, u32 b) {
#ifdef __CUDACC__
  u32 each = __vabsdiffu4(a, b);
  return __vimax3_u32(each & 255, __byte_perm(each, 0, 0x4441), each >> 24);
#else
  int most = 0;
  UNROLLED
  for (int shift = 0; shift < 24; shift += 8) {
    int own = (int)(a >> shift & 255), other = (int)(b >> shift & 255), distance = abs(own - other);
    most = MAX(most, distance);
  }
  return most;
#endif
}

// Close to a Gaussian, but the same on every device.
SHARED f32 bell(int squared_distance, f32 falloff) {
  f32 rest = MAX(1 - (f32)squared_distance * falloff, 0.0F);
  return rest * rest * (rest * rest);
}

// Disparities that differ by more than this lie on different surfaces, however much more.
// With NaN it is 3 as well.
SHARED f32 disagreement(f32 a, f32 b) { return MIN(3.0F, fabs(a - b)); }

// Choice 0 is the pixel's own value, and the others lie left, right, above and below. Its own also
// stands in for an unknown one. The margin shifts the planes, so (x, y) is the window's corner.
SHARED f32 choice_at(const Refinement *filter, int x, int y, int choice) {
  int radius = filter->radius;
  int row = choice == 3 ? 0 : choice == 4 ? 2 * radius : radius;
  int column = choice == 1 ? 0 : choice == 2 ? 2 * radius : radius;
  f32 own = (ROW(f32, filter->disparity, y + radius) + radius)[x];
  f32 value = (ROW(f32, filter->disparity, y + row) + column)[x];
  return is_known(value) ? value : own;
}

SHARED bool near_step(const Refinement *filter, int x, int y) {
  f32 own = choice_at(filter, x, y, 0), most = 0;
  UNROLLED
  for (int choice = 1; choice < CHOICES; choice++) {
    f32 step = fabs(choice_at(filter, x, y, choice) - own);
    most = MAX(most, step);
  }
  return (most > 1) & is_known(own);
}

// `count` pixels from (x, y): a constant, so that the CPU takes them as a vector.
SHARED void refine_run(f32 *out, const Refinement *filter, int x, int y, int count) {
  int radius = filter->radius;
  f32 choices[CHOICES][LONGEST_RUN], costs[CHOICES][LONGEST_RUN];
  UNROLLED
  for (int choice = 0; choice < CHOICES; choice++)
    for (int i = 0; i < count; i++)
      choices[choice][i] = choice_at(filter, x + i, y, choice), costs[choice][i] = 0;
  const u32 *own_colours = ROW(u32, filter->guide, y + radius) + x + radius;
  for (int dy = -radius; dy <= radius; dy++) {
    const f32 *values = ROW(f32, filter->disparity, y + radius + dy) + x + radius;
    const u32 *colours = ROW(u32, filter->guide, y + radius + dy) + x + radius;
    for (int dx = -radius; dx <= radius; dx++) {
      f32 nearness = bell(dx * dx + dy * dy, filter->space_falloff);
      for (int i = 0; i < count; i++) {
        int unlike = colour_distance(own_colours[i], colours[dx + i]);
        f32 value = values[dx + i],
            weight = bell(unlike * unlike, filter->colour_falloff) * nearness;
        weight = is_known(value) ? weight : 0;
        UNROLLED
        for (int choice = 0; choice < CHOICES; choice++)
          costs[choice][i] += weight * disagreement(choices[choice][i], value);
      }
    }
  }
  for (int i = 0; i < count; i++) {
    f32 best = choices[0][i], least = near_step(filter, x + i, y) ? costs[0][i] : 0;
    UNROLLED
    for (int choice = 1; choice < CHOICES; choice++) {
      best = costs[choice][i] < least ? choices[choice][i] : best;
      least = MIN(least, costs[choice][i]);
    }
    out[x + i] = best;
  }
}
