// The operations `warp`, with a `matrix`, and `remap`, whose second and third inputs are floats
// that hold the positions. Parameters: `nearest`, `border` and its `fill`. Bits arrive as bytes.
#pragma once
#include "graph/operation.h"
#include "pixel/geometry/warp.h"

Warp warp_of(const Task *task);
Mapping mapping_of(const Task *task);
