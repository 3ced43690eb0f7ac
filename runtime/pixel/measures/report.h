// How a kernel hands numbers to the host, with no fill before it and no copy after. Both C and
// CUDA.
#pragma once
#include "pixel/sample.h"

// `arrived` and `totals` are 0 when a kernel starts, and it leaves them so.
typedef struct Report {
  u32 *arrived; // Counts the blocks that are done.
  u64 *totals;
  u64 *host; // Pinned.
} Report;
