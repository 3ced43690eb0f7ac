// A mask that is on along the `boxes`, each an x, y, width and height, in lines of a `thickness`.
#include "pixel/geometry/outlines.h"
#include "cpu/band.h"
#include <string.h>

static void outlines_band(Band *band) {
  Plane out = band->task->out;
  Parameter list = parameter_list(band->task, "boxes");
  f64 thickness = parameter(band->task, "thickness");
  memset(ROW(u8, out, band->first), 0, (band->end - band->first) * out.pitch);
  for (int i = 0; i < list.count; i++) {
    Rectangle box = side_of(list.values + (i - i % 4), i % 4, thickness, out.shape);
    for (int y = MAX(box.top, band->first); y < MIN(box.bottom, band->end); y++)
      for (int word = box.left / 32; word < CEIL_DIV(box.right, 32); word++)
        ROW(u32, out, y)[word] |= covered_bits(box, word);
  }
}

static bool outlines(Task *task) {
  return run_in_bands(task, task->shape.height, task->shape.width / 8, 0, outlines_band, NULL);
}

OPERATION(outlines, .run_on_cpu = outlines);
