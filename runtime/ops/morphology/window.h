// The operations erode_rect, erode_line, erode_chords and erode_bits, which also dilate. They
// differ only in the windows that their kernels take.
//
// Parameters: `boxes` holds x, y, width and height of each rectangle, a stage having either one or
// only flat ones; `stages` holds the number of boxes and whether to dilate; `step_x` and `step_y`
// are optional. A second input, of the result's shape, is folded in. The result may have any size.
#pragma once
#include "graph/operation.h"
#include "pixel/window.h"

void window_of(const Task *task, Window *window);
