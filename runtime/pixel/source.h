// How a program addresses a stored image: crops, shifts and borders. Both C and CUDA.
#pragma once
#include "pixel/plane.h"

typedef enum Border {
  BORDER_NONE, // No position falls outside.
  BORDER_CONSTANT,
  BORDER_REPLICATE,
  BORDER_REFLECT,
  BORDER_WRAP,
} Border;

SHARED u32 phase_of(u32 distance, u32 period) {
  return distance < period ? distance : distance % period;
}

// Where `position`, which is within 3 * 2^30 of 0, lands among 0..size-1; -1 where the border's
// constant applies.
SHARED int border_map(Border border, i64 position, int size) {
  if (border == BORDER_NONE || (u32)position < (u32)size)
    return (int)position;
  if (border == BORDER_CONSTANT)
    return -1;
  if (border == BORDER_REPLICATE || size == 1)
    return position < 0 ? 0 : size - 1;
  if (border == BORDER_WRAP) {
    int phase = (int)phase_of((u32)(position < 0 ? -1 - position : position - size), size);
    return position < 0 ? size - 1 - phase : phase;
  }
  u32 period = 2U * size - 2, phase = phase_of((u32)(position < 0 ? -position : position), period);
  return (int)MIN(phase, period - phase);
}

// Position p reads origin + border_map(border, p + shift, size).
typedef struct Axis {
  int shift, size, origin;
  Border border;
} Axis;

// The border is a parameter of its own so that a kernel can fix it at compile time.
SHARED int axis_map(Axis axis, Border border, int position) {
  int mapped = border_map(border, (i64)position + axis.shift, axis.size);
  return border == BORDER_CONSTANT && mapped < 0 ? -1 : mapped + axis.origin;
}

// `count` positions that read first, first + step and so on, or that are fill if `first` is -1.
typedef struct AxisSpan {
  int first, step, count;
} AxisSpan;

// The one that starts at `position`, cut to `most` positions.
SHARED AxisSpan axis_span(Axis axis, Border border, int position, int most) {
  i64 at = (i64)position + axis.shift, count = most;
  int mapped = border_map(border, at, axis.size), step = 1;
  if (border == BORDER_REFLECT && axis.size > 1) {
    step = border_map(border, at + 1, axis.size) - mapped;
    count = step > 0 ? axis.size - mapped : mapped + 1;
  } else if (border == BORDER_WRAP || (border != BORDER_NONE && mapped == at && at >= 0)) {
    count = axis.size - mapped;
  } else if (border != BORDER_NONE) {
    step = 0, count = at < 0 ? -at : most;
  }
  AxisSpan span = {border == BORDER_CONSTANT && mapped < 0 ? -1 : mapped + axis.origin, step,
                   (int)MIN(count, most)};
  return span;
}

typedef struct Source {
  const u8 *data; // NULL where only the axes matter.
  i64 pitch;
  Axis x, y;
  u64 fill; // The bits of BORDER_CONSTANT's value.
} Source;
