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

// Where `position` lands among 0..size-1, or -1 where the border's constant applies.
SHARED int border_map(Border border, i64 position, int size) {
  if (border == BORDER_NONE || (position >= 0 && position < size))
    return (int)position;
  if (border == BORDER_CONSTANT)
    return -1;
  if (border == BORDER_REPLICATE || size == 1)
    return position < 0 ? 0 : size - 1;
  i64 period = border == BORDER_WRAP ? size : 2 * (i64)size - 2;
  i64 phase = position < -period || position >= period ? position % period : position;
  phase += phase < 0 ? period : 0;
  return (int)(phase < size ? phase : period - phase);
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

typedef struct Source {
  const u8 *data; // NULL where only the axes matter.
  i64 pitch;
  Axis x, y;
  u64 fill; // The bits of BORDER_CONSTANT's value.
} Source;
