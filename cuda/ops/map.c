#include "cuda/emit.h"

enum { ACCESS_BITS = 128, MAX_UNROLLED = 2048 };

// Going sample by sample gives the best memory accesses, but only whole pixels can mix channels.
static bool needs_whole_pixels(const Program *program) {
  return program_result(program)->channels <= NARROW_CHANNELS &&
         (program_has(program, OP_PICK) || program_has(program, OP_JOIN) ||
          program_has(program, OP_SPREAD));
}

// As many positions as make the widest stream one access, or two where that widens the stores.
static int run_length(const Program *program, int group) {
  int out_bits = type_bits(program_result(program)->type), widest = out_bits;
  if (is_bitwise(program))
    return ACCESS_BITS / out_bits;
  for (int i = 0; i < program->length; i++)
    if (program->code[i].opcode == OP_LOAD)
      widest = MAX(widest, type_bits(program->code[i].type));
  int run = MIN(ACCESS_BITS / widest * (widest > out_bits ? 2 : 1), 32);
  while (run > 1 && run * group * program->length > MAX_UNROLLED)
    run /= 2;
  return MAX(run, out_bits == 1 ? 8 : 1);
}

static bool map(Task *task) {
  const Program *program = &task->inputs[0].program;
  bool whole_pixels = needs_whole_pixels(program);
  int group = whole_pixels ? task->shape.channels : 1, run = run_length(program, group);
  return launch(&(Launch){
      .file = "map.cu",
      .kernel = "map",
      .constants = {{"RUN", run}},
      .grid = cover(CEIL_DIV(row_samples(task->shape) / group, run), task->shape.height),
      .arguments = {&task->out},
      .reads = {program},
      .whole_pixels = whole_pixels,
  });
}

CUDA_SCHEDULE(map, map);
