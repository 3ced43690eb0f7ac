// The order of belief propagation's steps, which a back end supplies.
#pragma once
#include "graph/operation.h"
#include "pixel/stereo/belief.h"

// In `bp` a node has a multiple of this many places, so that loops over them need no scalar end.
enum { PLACES_STEP = 32 };

typedef bool (*FillCosts)(const Task *task, Plane volume);
typedef bool (*Step)(const Propagation *state);

// For `bp`. `shrink` makes the parent's costs from the level's.
bool propagate_all(Task *task, FillCosts fill, Step shrink, Step sweep);

// For `csbp`. `narrow` gives the level its candidates and their costs,
// and the black nodes their first messages.
bool propagate_few(Task *task, Step narrow, Step sweep);
