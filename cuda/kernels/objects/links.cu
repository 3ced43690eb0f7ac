#include "pixel/objects/forest.h"

// A thread for each pixel, in rows of whole warps.
KERNEL link_similar(Plane in, Plane out, f32 range) {
  int x = thread_x(), y = thread_y();
  if (x / WORD_PIXELS >= out.shape.width || y >= out.shape.height)
    return;
  int column = MIN(x, in.shape.width - 1);
  f32 value = ROW(f32, in, y)[column], left = ROW(f32, in, y)[MAX(column - 1, 0)];
  f32 above = ROW(f32, in, MAX(y - 1, 0))[column];
  u32 on = __ballot_sync(~0U, x == column && value == value);
  Links links = {on, on & __ballot_sync(~0U, are_similar(value, left, range)),
                 on & __ballot_sync(~0U, are_similar(value, above, range))};
  if (x % WORD_PIXELS == 0)
    ROW(Links, out, y)[x / WORD_PIXELS] = links;
}
