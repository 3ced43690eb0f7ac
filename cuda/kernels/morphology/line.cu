// Cells a fixed step apart along one axis. A thread makes COUNT results that are a step apart too.
#include "morphology/cell.cuh"

// `step` is in samples or in rows. With a COUNT above 1, a horizontal one is a multiple of WRITE.
KERNEL erode_line(Shape shape, Stage stage, int step, const __grid_constant__ Input0 in,
                  const __grid_constant__ Output out) {
  int x = thread_x() * WRITE, y = thread_y();
  int &along = VERTICAL ? y : x;
  i64 first = along / step * ((i64)step * COUNT) + along % step;
  int samples = row_samples(out.out.shape), height = out.out.shape.height;
  if (VERTICAL ? x >= samples || first >= height : first >= samples || y >= height)
    return;
  along = first;
  i64 step_x = VERTICAL ? 0 : step, step_y = VERTICAL ? step : 0;
  Key flip = flip_for(stage.dilate);

  Cell results[CELLS_PER_WRITE][COUNT];
#pragma unroll
  for (int c = 0; c < CELLS_PER_WRITE; c++)
    slide<COUNT>(results[c], stage.reach_x + stage.reach_y + 1, [&](int i) {
      Column<ALIGNED> column(in, shape, x + c * CELL + (i64)stage.left * CHANNELS + i * step_x);
      return cell_at(column.keys(y + stage.top + i * step_y, flip).words, 0);
    });
#pragma unroll
  for (int i = 0; i < COUNT; i++) {
    Cell cells[CELLS_PER_WRITE];
#pragma unroll
    for (int c = 0; c < CELLS_PER_WRITE; c++)
      cells[c] = results[c][i];
    if (x + i * step_x < samples && y + i * step_y < height)
      out.write<WRITE>(x + i * step_x, y + i * step_y, to_run(cells, flip));
  }
}
