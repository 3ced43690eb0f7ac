// The operations convolve_tile and convolve_columns. The input comes with its border, and bits as
// bytes. The result has any type, to which the sums are cast.
//
// Parameter `weights` holds a matrix `width` wide, in the order of summation: row by row for
// convolve_tile, and column by column for convolve_columns. The first then weighs those sums down
// each column with `down`, if there is one.
#pragma once
#include "graph/operation.h"
#include "pixel/filters/convolve.h"

Taps taps_of(const Task *task);

// Writes `weights`, then `down`, in the input's real type. Returns the number of bytes.
i64 copy_weights(const Task *task, void *reals);
