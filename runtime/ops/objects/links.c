// From an f32 image to the Links between neighbours that differ by at most `range`.
#include "cpu/band.h"
#include "pixel/objects/forest.h"

VECTORISED static void link_band(Band *band) {
  Plane in = band->task->inputs[0].plane;
  f32 range = (f32)parameter(band->task, "range");
  for (int y = band->first; y < band->end; y++) {
    const f32 *row = ROW(f32, in, y), *above = ROW(f32, in, MAX(y - 1, 0));
    for (int first = 0; first < in.shape.width; first += WORD_PIXELS) {
      int count = MIN(in.shape.width - first, WORD_PIXELS);
      Links links = {0};
      for (int i = 0; i < count; i++) {
        links.on |= (u32)!isnan(row[first + i]) << i;
        links.up |= (u32)are_similar(row[first + i], above[first + i], range) << i;
      }
      for (int i = first == 0; i < count; i++)
        links.left |= (u32)are_similar(row[first + i], row[first + i - 1], range) << i;
      ROW(Links, band->task->out, y)[first / WORD_PIXELS] = links;
    }
  }
}

static bool link_similar(Task *task) {
  return run_in_bands(task, task->shape.height, task->inputs[0].shape.width, 0, link_band, NULL);
}

OPERATION(link_similar, .run_on_cpu = link_similar);
