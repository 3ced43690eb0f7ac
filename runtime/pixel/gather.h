// Where each channel of a gathered image comes from. Both C and CUDA.
#pragma once
#include "pixel/plane.h"

typedef struct ChannelSource {
  const u8 *data;    // The channel's first sample.
  i64 pitch, stride; // Bytes to the next row, and to the next pixel.
} ChannelSource;

#define GATHERED(T, source, x, y) (*(const T *)(ROW(u8, source, y) + (x) * (source).stride))
