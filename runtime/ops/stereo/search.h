#pragma once
#include "graph/operation.h"
#include "pixel/stereo/winner.h"

// Of a task from `search` in lua/gpuimg/stereo/cost.lua.
static inline Search search_of(const Task *task) {
  return (Search){int_parameter(task, "min_disparity"), int_parameter(task, "disparities"),
                  int_parameter(task, "uniqueness"), parameter(task, "subpixel") != 0};
}

// On the CPU, from the search.count costs of each of `pixels` pixels.
void choose_winners(Winner *winners, Search search, const u16 *costs, int pixels);
