// What the interpreter runs for each instruction. Every step is a pass over a chunk, so some take
// in the instructions that feed them: arithmetic its casts, and a join the joins before it.
#pragma once
#include "cpu/loops.h"

typedef struct Step {
  Loop loop; // Of a formula or a cast; NULL for a select by a mask.
  int operand_count, operands[NARROW_CHANNELS];
  int last_use; // -1 for a step that others have taken in.
} Step;

void choose_steps(const Program *program, Step *steps);
