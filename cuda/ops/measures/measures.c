// The reductions and the histogram, whose threads stay until the image is done.
#include "cuda/launch.h"
#include "ops/measures/selection.h"
#include "pixel/measures/tally.h"

enum {
  WARP = 32,
  RUN_BYTES = 32,
  REDUCE_BLOCK = 512,
  HISTOGRAM_BLOCK = 1024,
  COUNTED_PER_THREAD = 256
};

typedef struct Visit {
  int run, threads, blocks;
} Visit;

static Visit plan_visit(const Input *in, int block, int blocks_per_multiprocessor) {
  Shape shape = in->shape;
  int sample_size = CEIL_DIV(widest_sample_bits(&in->program), 8);
  bool wide = shape.channels > NARROW_CHANNELS;
  int run = wide ? 1 : MAX(RUN_BYTES / sample_size / (shape.channels > 1 ? 2 : 1), 1);
  i64 runs = (i64)CEIL_DIV(shape.width, run) * shape.height * (wide ? shape.channels : 1);
  int blocks =
      (int)MIN(CEIL_DIV(runs, block), (i64)gpu.multiprocessors * blocks_per_multiprocessor);
  int threads = wide ? ROUND_UP(blocks * block, shape.channels) : blocks * block;
  return (Visit){run, threads, CEIL_DIV(threads, block)};
}

static bool reduce(Task *task) {
  const Input *in = task->inputs;
  Visit visit = plan_visit(in, REDUCE_BLOCK, 4);
  int channels = in->shape.channels;
  int count = channels > NARROW_CHANNELS ? visit.threads / channels : visit.blocks;
  Tally *parts = task_scratch(task, (i64)sizeof *parts * count * channels);
  Launch first = {
      .file = "measures/reduce.cu",
      .kernel = "reduce",
      .constants = {{"RUN", visit.run},
                    {"MASKED", is_masked(task)},
                    {"MEASURE", int_parameter(task, "measure")}},
      .grid = {{visit.blocks}, {REDUCE_BLOCK}},
      .arguments = {&in->shape, &visit.threads, &parts},
      .reads = {&in[0].program, &in[1].program},
      .whole_pixels = true,
  };
  Launch second = first;
  second.kernel = "finish";
  second.grid.blocks.x = channels;
  second.arguments[0] = &task->out, second.arguments[1] = &parts, second.arguments[2] = &count;
  return parts && launch(&first) && launch(&second);
}

static bool histogram(Task *task) {
  const Input *in = task->inputs;
  Bins bins = bins_of(task);
  int counters = bins.count * in->shape.channels, room = gpu.shared_limit / (int)sizeof(u32);
  int slices = CEIL_DIV(counters, room), slice = CEIL_DIV(counters, slices), copies = WARP;
  while (copies > 1 && slice * copies > room / 2)
    copies = copies == WARP ? WARP / 4 : 1;
  bool by_value = bins.shift == 0 && bins.count == 256 && in->shape.channels <= NARROW_CHANNELS &&
                  bins.low == (in->shape.type == TYPE_u8   ? 0
                               : in->shape.type == TYPE_i8 ? -128
                                                           : NAN);
  Visit visit = plan_visit(in, HISTOGRAM_BLOCK, slice * copies > room / 2 ? 1 : 2);
  return gpu_fill(task->out.data, 0, shape_bytes(task->shape)) &&
         launch(&(Launch){
             .file = "measures/histogram.cu",
             .kernel = "histogram",
             .constants = {{"RUN", visit.run},
                           {"MASKED", is_masked(task)},
                           {"COPIES", copies},
                           {"BINNING", by_value          ? BY_VALUE
                                       : bins.shift >= 0 ? BY_SHIFT
                                                         : BY_SCALE}},
             .grid = {{visit.blocks, slices}, {HISTOGRAM_BLOCK}},
             .shared = slice * copies * (int)sizeof(u32),
             .arguments = {&in->shape, &visit.threads, &bins, &slice, &task->out},
             .reads = {&in[0].program, &in[1].program},
             .whole_pixels = true,
         });
}

static bool count_on(Task *task) {
  const Input *in = task->inputs;
  int run = CLAMP(8 * RUN_BYTES / widest_sample_bits(&in->program), 8,
                  is_bitwise(&in->program) ? 128 : 32);
  int rows = COUNTED_PER_THREAD / run;
  return gpu_fill(task->out.data, 0, shape_bytes(task->shape)) &&
         launch(&(Launch){
             .file = "measures/count_on.cu",
             .kernel = "count_on",
             .constants = {{"RUN", run}, {"ROWS", rows}},
             .grid = cover(CEIL_DIV(in->shape.width, run), CEIL_DIV(in->shape.height, rows)),
             .arguments = {&in->shape, &task->out.data},
             .reads = {&in->program},
         });
}

CUDA_SCHEDULE(count_on, count_on);
CUDA_SCHEDULE(reduce, reduce);
CUDA_SCHEDULE(histogram, histogram);
