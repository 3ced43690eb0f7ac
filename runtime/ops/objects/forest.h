// How a task's inputs and memory make a forest, for both back ends.
#pragma once
#include "graph/operation.h"
#include "pixel/objects/forest.h"

// Fails if the runs of such an image are too many to number.
bool forest_fits(Shape shape, bool linked);

// A counted forest is kept in an image of this shape, whose first sample is the number of objects.
Shape counted_forest_shape(Shape mask);
// The forest of the task's first input, and its census, as they lie in such an image.
Forest counted_forest(const Task *task, Plane memory, Census *census);

// The forest of a heavy_objects task, in its scratch memory.
bool weighed_forest(Task *task, Forest *forest);
