#pragma once
#include "graph/operation.h"

// As fill_costs in ops/stereo/costs.h.
bool gpu_fill_costs(const Task *task, Plane volume);
