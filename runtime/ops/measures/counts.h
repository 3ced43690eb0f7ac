// What the two back ends share of the operations that count.
#pragma once
#include "graph/operation.h"
#include "pixel/measures/bins.h"

// From the parameters `bins`, `low` and `high`. The last two may be lists, for a narrow image.
ChannelBins bins_of(const Task *task);

// Makes the result from a row of counts for each of its rows. With the parameter `split` each row
// of `bins` counts, 2^8 or 2^16, gives one number: the last bin of the lower of Otsu's two classes,
// or NaN.
void receive_counts(Task *task, const u64 *counts);
