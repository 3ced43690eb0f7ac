#include "ops/gather.h"

#include "cpu/band.h"

void gather_sources(const Task *task, ChannelSource sources[MAX_CHANNELS]) {
  Parameter inputs = parameter_list(task, "inputs"), channels = parameter_list(task, "channels");
  i64 size = type_size(task->shape.type);
  for (int c = 0; c < task->shape.channels; c++) {
    Plane plane = task->inputs[(int)inputs.values[c]].plane;
    sources[c] = (ChannelSource){plane.data + (int)channels.values[c] * size, plane.pitch,
                                 plane.shape.channels * size};
  }
}

#define GATHER_ROW(T)                                                                              \
  for (int x = 0; x < out.shape.width; x++)                                                        \
    for (int c = 0; c < out.shape.channels; c++)                                                   \
  ROW(T, out, y)[x * out.shape.channels + c] = GATHERED(T, sources[c], x, y)

static void gather_band(Band *band) {
  const ChannelSource *sources = band->context;
  Plane out = band->task->out;
  int size = type_size(out.shape.type);
  for (int y = band->first; y < band->end; y++) {
    if (size == 1)
      GATHER_ROW(u8);
    else if (size == 2)
      GATHER_ROW(u16);
    else if (size == 4)
      GATHER_ROW(u32);
    else
      GATHER_ROW(u64);
  }
}

static bool gather(Task *task) {
  ChannelSource sources[MAX_CHANNELS];
  gather_sources(task, sources);
  return run_in_bands(task, task->shape.height, row_samples(task->shape), 0, gather_band, sources);
}

OPERATION(gather, .run_on_cpu = gather);
