#include "cuda/ops/tile.h"

// Narrows first..end-1 to where the axis meets no border, and returns the axis without one.
static Axis inside_of(Axis axis, i64 *first, i64 *end) {
  if (axis.border != BORDER_NONE) {
    *first = MAX(*first, -(i64)axis.shift);
    *end = MIN(*end, (i64)axis.size - axis.shift);
  }
  return (Axis){.shift = axis.shift + axis.origin};
}

void find_interior(Interior *interior, const Input *input) {
  Shape shape = input->shape;
  interior->extent = (Extent){.shape = shape};
  interior->program = input->program;
  if (input->program.source_count > COUNT_OF(interior->sources))
    return;
  i64 left = 0, top = 0, right = shape.width, bottom = shape.height;
  interior->program.sources = interior->sources;
  for (int i = 0; i < input->program.source_count; i++) {
    Source *source = &interior->sources[i];
    *source = input->program.sources[i];
    source->x = inside_of(source->x, &left, &right);
    source->y = inside_of(source->y, &top, &bottom);
  }
  if (left < right && top < bottom)
    interior->extent = (Extent){shape, left * shape.channels, top, right * shape.channels, bottom};
}
