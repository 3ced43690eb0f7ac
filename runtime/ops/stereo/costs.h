// Rows of matching costs on the CPU.
#pragma once
#include "cpu/band.h"
#include "pixel/stereo/cost.h"

typedef struct CostRows {
  Plane features;
  int lowest, count; // Of the disparities.
  u8 *mirrored;
} CostRows;

CostRows cost_rows_new(Band *band, Plane features, int lowest, int count);
// The `count` costs of each of `pixels` pixels from (x, y), one pixel after another.
void cost_row(const CostRows *rows, u8 *costs, int x, int y, int pixels);

// A channel for each disparity from the task's min_disparity, from the features in its first input.
bool fill_costs(const Task *task, Plane volume);
bool fill_coarse_costs(const Task *task, Plane volume);
