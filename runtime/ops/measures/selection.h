// The samples that a measure looks at. Input 0 holds them, and is not `bit`. Input 1 is a `bit`
// mask with one channel or, for a wide image, with as many as the image.
#pragma once
#include "cpu/rows.h"

// Whether the mask is other than a constant that is on.
bool is_masked(const Task *task);

typedef struct Selection {
  Shape shape;
  int mask_channels; // 0 without a mask.
  Reader samples, mask;
  bit *by_pixel, *by_sample;
} Selection;

// For parts of rows of up to `width` pixels.
Selection selection_new(Band *band, int width);
// A byte for each of those samples, or NULL without a mask.
const bit *read_mask(const Selection *selection, int x, int y, int count);
