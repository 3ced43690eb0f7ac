// The order of a flood's sweeps, for both back ends.
#pragma once
#include "graph/operation.h"
#include "pixel/objects/flood.h"

// What a back end does for it.
typedef struct Flooder {
  bool (*load)(const Task *task, const Flood *flood);
  // Visits the set `from`, or all pixels if that is NULL. What is left goes to `to`, which may be
  // the same set.
  bool (*sweep)(const Task *task, const Flood *flood, Sweep sweep, const u32 *from, u32 *to);
  bool (*read)(void *host, const void *memory, i64 bytes);
  bool (*store)(const Task *task, const Flood *flood);
  int steps_per_read;
} Flooder;

bool run_flood(Task *task, const Flooder *flooder);
