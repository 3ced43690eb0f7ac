#include "pixel/filters/majority.h"

KERNEL majority(Plane out, Plane in) {
  int word = thread_x(), y = thread_y();
  if (word < CEIL_DIV(row_samples(out.shape), 32) && y < out.shape.height)
    find_majority(ROW(u32, out, y) + word, in, word, y, SIZE, CHANNELS, column_digits(SIZE));
}
