#include "pixel/objects/regions.h"

// A thread for RUN pixels.
KERNEL sift_regions(Plane labels, Plane table, Plane out, Sieve sieve) {
  int x = thread_x() * RUN, y = thread_y();
  if (x >= out.shape.width || y >= out.shape.height)
    return;
  Run<TYPE_i32, RUN> in = read_aligned<TYPE_i32, RUN>(ROW(u8, labels, y), labels.pitch, x),
                     kept = {};
#pragma unroll
  for (int i = 0; i < RUN; i++)
    if (x + i < out.shape.width)
      kept.set(i, i && in[i] == in[i - 1] ? kept[i - 1] : sift(sieve, table, out.shape, in[i]));
  store(out, x, y, kept);
}
