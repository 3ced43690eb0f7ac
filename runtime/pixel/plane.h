// An image's shape, and its samples in memory. Both C and CUDA.
//
// Channels are interleaved. `bit` samples are packed, the first in a byte's lowest bit. Every row
// starts on a multiple of ROW_ALIGNMENT; what lies between rows is garbage that anyone may read or
// overwrite.
#pragma once
#include "pixel/sample.h"

enum {
  ROW_ALIGNMENT = 16,
  MAX_CHANNELS = 1024,
  // Up to here a thread can hold whole pixels. An image with more channels is "wide".
  NARROW_CHANNELS = 8,
  // The most rows, and the most samples in a row. Positions fit an int; offsets need an i64.
  MAX_EXTENT = 1 << 30,
};

typedef struct Shape {
  int width, height, channels;
  Type type;
} Shape;

typedef struct Plane {
  Shape shape;
  u8 *data;
  i64 pitch; // Bytes from one row to the next.
} Plane;

SHARED int row_samples(Shape shape) { return shape.width * shape.channels; }
SHARED i64 row_bytes(Shape shape) {
  return CEIL_DIV((i64)row_samples(shape) * type_bits(shape.type), 8);
}

// Long rows start on a cache line.
SHARED i64 shape_pitch(Shape shape) {
  i64 bytes = row_bytes(shape);
  return bytes < 2048 ? ROUND_UP(bytes, ROW_ALIGNMENT) : ROUND_UP(bytes, 128);
}

// Saturates far above any memory, where the product would overflow.
SHARED i64 shape_bytes(Shape shape) {
  return MIN(shape_pitch(shape), (1LL << 62) / shape.height) * shape.height;
}

SHARED Plane plane_at(void *data, Shape shape) {
  Plane plane = {shape, (u8 *)data, shape_pitch(shape)};
  return plane;
}

#define ROW(T, plane, y) ((T *)((plane).data + (i64)(y) * (plane).pitch))
