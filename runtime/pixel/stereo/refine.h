// The joint bilateral disparity filter. Both C and CUDA.
//
// A pixel near a step in depth takes, from its own value and the four in the middle of its window's
// sides, the one that agrees best with the window, where near pixels of a like colour count most.
#pragma once
#include "pixel/plane.h"

enum { WINDOW_SIDES = 4 };

typedef struct Refinement {
  Plane disparity, guide; // f32 and four u8, each with a margin of `radius`.
  int radius;
  f32 colour_falloff, space_falloff; // One over the squared distance at which weights end.
} Refinement;

SHARED bool is_known(f32 disparity) { return disparity - disparity == 0; }

// The greatest difference in red, green or blue.
SHARED int colour_distance(u32 a, u32 b) {
  int most = 0;
  for (int shift = 0; shift < 24; shift += 8) {
    int difference = (int)(a >> shift & 255) - (int)(b >> shift & 255);
    most = MAX(most, MAX(difference, -difference));
  }
  return most;
}

// Close to a Gaussian, but the same on every device.
SHARED f32 bell(int squared_distance, f32 falloff) {
  f32 rest = MAX(1 - (f32)squared_distance * falloff, 0.0F);
  return rest * rest * (rest * rest);
}

// Disparities that differ by more than this lie on different surfaces, however much more.
// With NaN it is 3 as well.
SHARED f32 disagreement(f32 a, f32 b) { return MIN(3.0F, fabs(a - b)); }

typedef struct Choices {
  f32 own, others[WINDOW_SIDES]; // Left, right, above and below; `own` in place of an unknown one.
} Choices;

// The margin shifts the planes, so that (x, y) is the corner of the pixel's window.
SHARED Choices choices_at(const Refinement *filter, int x, int y) {
  int radius = filter->radius;
  Plane from = filter->disparity;
  const f32 *middle = ROW(f32, from, y + radius) + x;
  Choices choices = {middle[radius],
                     {middle[0], middle[2 * (i64)radius], ROW(f32, from, y)[x + radius],
                      ROW(f32, from, y + 2 * radius)[x + radius]}};
  for (int i = 0; i < WINDOW_SIDES; i++)
    choices.others[i] = is_known(choices.others[i]) ? choices.others[i] : choices.own;
  return choices;
}

SHARED bool near_step(const Choices *choices) {
  bool found = false;
  for (int i = 0; i < WINDOW_SIDES; i++)
    found |= fabs(choices->others[i] - choices->own) > 1;
  return found & is_known(choices->own);
}

SHARED f32 best_choice(const Refinement *filter, int x, int y) {
  Choices choices = choices_at(filter, x, y);
  int radius = filter->radius;
  f32 least = 0, costs[WINDOW_SIDES] = {0};
  u32 colour = ROW(u32, filter->guide, y + radius)[x + radius];
  for (int dy = -radius; dy <= radius; dy++) {
    const f32 *values = ROW(f32, filter->disparity, y + radius + dy) + x + radius;
    const u32 *colours = ROW(u32, filter->guide, y + radius + dy) + x + radius;
    for (int dx = -radius; dx <= radius; dx++) {
      int unlike = colour_distance(colour, colours[dx]);
      f32 weight = bell(unlike * unlike, filter->colour_falloff) *
                   bell(dx * dx + dy * dy, filter->space_falloff);
      weight = is_known(values[dx]) ? weight : 0;
      least += weight * disagreement(choices.own, values[dx]);
      for (int i = 0; i < WINDOW_SIDES; i++)
        costs[i] += weight * disagreement(choices.others[i], values[dx]);
    }
  }
  f32 best = choices.own;
  for (int i = 0; i < WINDOW_SIDES; i++)
    if (costs[i] < least)
      least = costs[i], best = choices.others[i];
  return best;
}
