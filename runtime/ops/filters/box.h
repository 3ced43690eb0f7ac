// The operation `box`: means of integers, in their own type or as floats, by running sums.
//
// The input comes with its rows of border, and bits as bytes. Parameters: `left`, `width` and
// `height` as in a Box, `border` (a Border, but not wrap) and its `fill`.
#pragma once
#include "graph/operation.h"
#include "pixel/filters/box.h"

Box box_of(const Task *task);

Division division_for(Box box, Type samples);

// Whether the sums take 64 bits and not 32.
bool needs_long_sums(const Task *task);
