#include "ops/measures/selection.h"

#include "cpu/loops.h"
#include "pixel/bits.h"

bool is_masked(const Task *task) {
  const Program *mask = &task->inputs[1].program;
  return mask->length > 1 || mask->code->opcode != OP_CONSTANT || !mask->constants[0];
}

Selection selection_new(Band *band, int width) {
  const Input *inputs = band->task->inputs;
  i64 samples = (i64)width * inputs[0].shape.channels;
  return (Selection){inputs[0].shape,
                     is_masked(band->task) ? inputs[1].shape.channels : 0,
                     reader_new(band, 0, width),
                     reader_new(band, 1, width),
                     band_scratch(band, samples),
                     band_scratch(band, samples)};
}

const bit *read_mask(const Selection *selection, int x, int y, int count) {
  if (!selection->mask_channels)
    return NULL;
  bits_unpack(selection->by_pixel, read_row(&selection->mask, x, y, count), 0,
              (i64)count * selection->mask_channels);
  if (selection->mask_channels == selection->shape.channels)
    return selection->by_pixel;
  spread_channel(1, selection->by_sample, selection->by_pixel, selection->shape.channels, count);
  return selection->by_sample;
}
