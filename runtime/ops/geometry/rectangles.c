// A mask that is on in the `rectangles`: left, top, right and bottom of each, inside the image, the
// last two excluded.
#include "pixel/geometry/rectangles.h"
#include "cpu/band.h"
#include <string.h>

static void rectangles_band(Band *band) {
  Plane out = band->task->out;
  Parameter list = parameter_list(band->task, "rectangles");
  memset(ROW(u8, out, band->first), 0, (band->end - band->first) * out.pitch);
  for (const double *at = list.values; at < list.values + list.count; at += 4) {
    Rectangle box = rectangle_at(at);
    for (int y = MAX(box.top, band->first); y < MIN(box.bottom, band->end); y++)
      for (int word = box.left / 32; word < CEIL_DIV(box.right, 32); word++)
        ROW(u32, out, y)[word] |= covered_bits(box, word);
  }
}

static bool rectangles(Task *task) {
  return run_in_bands(task, task->shape.height, task->shape.width / 8, 0, rectangles_band, NULL);
}

OPERATION(rectangles, .run_on_cpu = rectangles);
