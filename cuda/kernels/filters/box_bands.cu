// The sums of each column over each band of rows, from which a tall box starts in a few steps.
#include "filters/box.cuh"

KERNEL box_bands(Shape shape, int band_rows, Vector<Sum, RUN> *bands,
                 const __grid_constant__ Input0 in) {
  int runs = CEIL_DIV(row_samples(shape), RUN), band = thread_y();
  if (thread_x() >= runs || band >= shape.height / band_rows)
    return;
  Vector<Sum, RUN> sums = {};
  add_rows(sums.at, in, thread_x() * RUN, band * band_rows, (band + 1) * band_rows);
  bands[(i64)band * runs + thread_x()] = sums;
}
