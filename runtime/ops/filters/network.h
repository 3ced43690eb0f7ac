// Networks that find the medians of a column of windows. Rows are sorted once, pairs of rows merged
// once, and two windows share all that they have in common (Adams, 2021).
#pragma once
#include "pixel/filters/gate.h"

enum { MAX_NETWORK_SIZE = 7, MAX_GATES = 4096 };

typedef struct Network {
  int rows; // Of results.
  int count;
  int gates[MAX_GATES]; // A gate reads only earlier ones.
} Network;

// For a size of 3, 5 or 7. One that skips NaN takes more gates a row, and makes fewer rows.
// For the script's thread only.
const Network *median_network(int size, bool skips_nan);
