// Extracting from or merging into a wide image. Channel c of the result is channel `channels[c]` of
// input `inputs[c]`. Not for bits.
#pragma once
#include "graph/operation.h"
#include "pixel/gather.h"

void gather_sources(const Task *task, ChannelSource sources[MAX_CHANNELS]);
