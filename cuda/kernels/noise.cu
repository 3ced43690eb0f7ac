#include "pixel/noise.h"

KERNEL noise(Plane out, u64 seed) {
  int word = thread_x(), y = thread_y();
  if (8LL * word < row_bytes(out.shape) && y < out.shape.height)
    ROW(u64, out, y)[word] = noise_word(out.shape.type, seed, y, word);
}
