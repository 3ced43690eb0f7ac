// The reductions and the histogram, whose threads stay until the image is done.
#include "cuda/ops/measures/report.h"
#include "ops/measures/counts.h"
#include "ops/measures/selection.h"
#include "pixel/measures/tally.h"

enum { WARP = 32, RUN_BITS = 256, REDUCE_BLOCK = 512, HISTOGRAM_BLOCK = 1024 };

typedef struct Visit {
  int run, threads, blocks;
} Visit;

static int run_length(const Input *in, int longest) {
  int bits = widest_sample_bits(&in->program) * (in->shape.channels > 1 ? 2 : 1);
  return MIN(RUN_BITS / bits, longest);
}

// In a wide image each thread keeps to one channel.
static Visit plan_visit(const Input *in, int block, int most_blocks) {
  Shape shape = in->shape;
  bool wide = shape.channels > NARROW_CHANNELS;
  int run = wide ? 1 : run_length(in, WARP);
  i64 runs = (i64)CEIL_DIV(shape.width, run) * shape.height * (wide ? shape.channels : 1);
  int blocks = (int)MIN(CEIL_DIV(runs, block), most_blocks);
  int threads = wide ? ROUND_UP(blocks * block, shape.channels) : blocks * block;
  return (Visit){run, threads, CEIL_DIV(threads, block)};
}

static void receive_tallies(Task *task, const u64 *tallies) {
  memcpy(task->out.data, tallies, sizeof(Tally) * task->shape.height);
}

static bool reduce(Task *task) {
  const Input *in = task->inputs;
  int channels = in->shape.channels, numbers = task->shape.width * channels;
  bool wide = channels > NARROW_CHANNELS;
  // Whole pixels take more registers, so fewer blocks are resident.
  Visit visit = plan_visit(in, REDUCE_BLOCK, (channels == 1 || wide ? 4 : 2) * gpu.multiprocessors);
  Tally *parts =
      task_scratch(task, (i64)sizeof *parts * (wide ? visit.threads : visit.blocks * channels));
  Launch last = {
      .file = "measures/reduce.cu",
      .kernel = "reduce",
      .constants = {{"THREADS", REDUCE_BLOCK},
                    {"RUN", visit.run},
                    {"MASKED", is_masked(task)},
                    {"MEASURE", int_parameter(task, "measure")}},
      .grid = {{visit.blocks}, {REDUCE_BLOCK}},
      .arguments = {&report, &parts, &visit.threads, &in->shape},
      .reads = {&in[0].program, &in[1].program},
      .whole_pixels = true,
  };
  if (!parts || !report_reserve(numbers) || (wide && !launch(&last)))
    return false;
  if (wide)
    last.kernel = "finish", last.grid.blocks.x = channels;
  return report_run(&last, numbers, task, receive_tallies);
}

static bool histogram(Task *task) {
  const Input *in = task->inputs;
  ChannelBins bins = bins_of(task);
  int counters = bins.of->count * in->shape.channels, room = gpu.shared_limit / (int)sizeof(u32);
  int slices = CEIL_DIV(counters, room - 1), slice = CEIL_DIV(counters, slices), copies = WARP;
  while (copies > 1 && (slice + 1) * copies > room / 2)
    copies = copies == WARP ? WARP / 4 : 1;
  int resident = gpu.multiprocessors * ((slice + 1) * copies > room / 2 ? 1 : 2);
  Visit visit = plan_visit(in, HISTOGRAM_BLOCK, MAX(resident / slices, 1));
  Launch kernel = {
      .file = "measures/histogram.cu",
      .kernel = "histogram",
      .constants = {{"THREADS", HISTOGRAM_BLOCK},
                    {"RUN", visit.run},
                    {"MASKED", is_masked(task)},
                    {"COPIES", copies},
                    {"SLICED", slices > 1},
                    {"BINNING", bins.of->binning},
                    {"SHIFT", bins.of->binning == BY_TOP_BITS ? bins.of->shift : 0}},
      .grid = {{visit.blocks, slices}, {HISTOGRAM_BLOCK}},
      .shared = (slice + 1) * copies * (int)sizeof(u32),
      .arguments = {&report, &in->shape, &visit.threads, &bins, &slice},
      .reads = {&in[0].program, &in[1].program},
      .whole_pixels = true,
  };
  return report_reserve(counters) && report_run(&kernel, counters, task, receive_counts);
}

static bool count_on(Task *task) {
  const Input *in = task->inputs;
  int run = run_length(in, is_bitwise(&in->program) ? 128 : WARP), totals = task->shape.height;
  int positions = in->shape.channels > NARROW_CHANNELS ? row_samples(in->shape) : in->shape.width;
  i64 blocks = CEIL_DIV((i64)CEIL_DIV(positions, run) * in->shape.height, REDUCE_BLOCK);
  Launch kernel = {
      .file = "measures/count_on.cu",
      .kernel = "count_on",
      .constants = {{"THREADS", REDUCE_BLOCK}, {"RUN", run}, {"TOTALS", totals}},
      .grid = {{MIN(blocks, 2L * gpu.multiprocessors)}, {REDUCE_BLOCK}},
      .arguments = {&report, &in->shape},
      .reads = {&in->program},
      .whole_pixels = true,
  };
  return report_reserve(totals) && report_run(&kernel, totals, task, receive_counts);
}

CUDA_SCHEDULE(count_on, count_on);
CUDA_SCHEDULE(reduce, reduce);
CUDA_SCHEDULE(histogram, histogram);
