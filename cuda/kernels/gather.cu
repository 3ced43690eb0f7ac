#include "pixel/gather.h"

KERNEL gather(Plane out, const ChannelSource *sources) {
  int first = thread_x() * RUN, y = thread_y(), count = row_samples(out.shape) - first;
  if (count <= 0 || y >= out.shape.height)
    return;
  int x = first / out.shape.channels, channel = first % out.shape.channels;
  Run<Type(TYPE), RUN> run = {};
#pragma unroll
  for (int i = 0; i < RUN; i++) {
    if (i < count)
      run.set(i, GATHERED(Sample<Type(TYPE)>, sources[channel], x, y));
    if (++channel == out.shape.channels)
      channel = 0, x++;
  }
  store(out, first, y, run);
}
