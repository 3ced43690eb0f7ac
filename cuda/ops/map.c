#include "cuda/access.h"

enum {
  ACCESS_BITS = 128,
  MAX_UNROLLED = 2048,
  STENCIL_RUN = 8,
  CIRCUIT_RUN = 64,
  MOST_LOADED_BITS = 512
};

static bool turns_or_repeats_pixels(const Program *program) {
  for (int i = 0; i < program->source_count; i++)
    if (program->sources[i].x.border == BORDER_REFLECT ||
        program->sources[i].x.border == BORDER_REPLICATE)
      return true;
  return false;
}

// Going sample by sample gives the best memory accesses, but only whole pixels can mix channels.
static bool needs_whole_pixels(const Program *program, bool stencil) {
  int channels = program_result(program)->channels;
  bool uneven = channels & (channels - 1) ||
                channels * type_bits(program_result(program)->type) > ACCESS_BITS;
  return channels <= NARROW_CHANNELS &&
         (program_has(program, OP_PICK) || program_has(program, OP_JOIN) ||
          program_has(program, OP_SPREAD) ||
          (uneven && !stencil && turns_or_repeats_pixels(program)));
}

// A stencil finds the rows around it in the cache if its blocks are tall. On bits it does little
// work, and narrow warps keep the slow threads at the image's edge together.
static unsigned block_width(const Program *program, bool stencil) {
  return !stencil ? 256 : is_bitwise(program) ? 8 : 32;
}

static int widest_loaded_pixel(const Program *program) {
  int bits = 0;
  for (const Instruction *at = program->code; at <= program_result(program); at++)
    bits = MAX(bits, at->opcode == OP_LOAD ? at->channels * type_bits(at->type) : 0);
  return bits;
}

// As many positions as make the widest stream one access, or two where that widens the stores.
static int run_length(const Program *program, int group, bool stencil) {
  int out_bits = type_bits(program_result(program)->type), widest = widest_sample_bits(program);
  if (is_bitwise(program))
    return ACCESS_BITS / out_bits;
  if (is_bit_circuit(program))
    return CIRCUIT_RUN;
  int run = MIN(ACCESS_BITS / widest * (widest > out_bits ? 2 : 1), 32);
  // Threads that each read more than this push their own lines out of the cache.
  if (program_has(program, OP_PICK) && run * widest_loaded_pixel(program) > MOST_LOADED_BITS)
    run /= 2;
  run = MAX(run, stencil && group == 1 ? STENCIL_RUN : 1);
  while (run > 1 && run * group * program->length > MAX_UNROLLED)
    run /= 2;
  return MAX(run, out_bits == 1 ? 8 : 1);
}

static bool map(Task *task) {
  int count = task->input_count, run = ACCESS_BITS;
  Launch kernel = {.file = count > 1 ? "maps.cu" : "map.cu", .kernel = count > 1 ? "maps" : "map"};
  Plane outs[MAX_READS] = {0};
  bool stencil = false;
  for (int i = 0; i < (count > 1 ? MAX_READS : 1); i++) {
    kernel.reads[i] = &task->inputs[i % count].program, outs[i] = task->outs[i % count];
    stencil |= is_stencil(kernel.reads[i]);
    kernel.whole_pixels |= needs_whole_pixels(kernel.reads[i], stencil);
  }
  int group = kernel.whole_pixels ? task->shape.channels : 1;
  for (int i = 0; i < count; i++)
    run = MIN(run, run_length(kernel.reads[i], group, stencil));
  kernel.constants[0] = (Constant){"RUN", run}, kernel.constants[1] = (Constant){"COUNT", count};
  kernel.grid = cover_with_tiles(CEIL_DIV(row_samples(task->shape) / group, run),
                                 task->shape.height, block_width(kernel.reads[0], stencil));
  kernel.arguments[0] = outs;
  return launch(&kernel);
}

CUDA_SCHEDULE(map, map);
CUDA_SCHEDULE(maps, map);
