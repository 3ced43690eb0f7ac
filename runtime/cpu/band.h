// How a CPU schedule shares rows among threads.
#pragma once
#include "graph/operation.h"

typedef struct Band Band;
struct Band {
  const Task *task;
  const void *context;
  int first, end; // The rows first..end-1.
};

// Calls `work` on bands that cover `rows` rows, in parallel where `samples_per_row` makes it worth
// while. A schedule that spends effort on the rows around each band says how many with `overlap`.
bool run_in_bands(const Task *task, int rows, i64 samples_per_row, int overlap,
                  void (*work)(Band *), const void *context);

// Memory that holds garbage, starts on a cache line and lasts as long as the band. If there is
// none, this does not return: the band ends, and run_in_bands fails.
void *band_scratch(Band *band, i64 bytes);
