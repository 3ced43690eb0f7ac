#include "cpu/steps.h"

#include <string.h>

static Step plain_step(const Program *program, const Instruction *at) {
  Step step = {.operand_count = at->operand_count, .last_use = -1};
  for (int i = 0; i < at->operand_count; i++)
    step.operands[i] = at->operands[i];
  Type from = program->code[at->operands[0]].type;
  if (at->opcode == OP_FORMULA)
    step.loop = formula_loop(at->index, from);
  if (at->opcode == OP_CAST)
    step.loop = cast_loop(at->type, from);
  return step;
}

// The instruction's operand if it casts from `type`, else itself.
static int before_cast(const Program *program, int index, Type type) {
  const Instruction *at = &program->code[index];
  return at->opcode == OP_CAST && program->code[at->operands[0]].type == type ? at->operands[0]
                                                                              : index;
}

// Makes `step` do the formula, on operands that are still `small` where they were, giving `result`.
static bool take_casts(const Program *program, Step *step, const Instruction *formula, Type small,
                       Type result) {
  if (formula->opcode != OP_FORMULA || formula->type != TYPE_f32 || formula->operand_count != 2)
    return false;
  int a = before_cast(program, formula->operands[0], small);
  int b = before_cast(program, formula->operands[1], small);
  Loop loop = mixed_loop(formula->index, program->code[a].type, program->code[b].type, result);
  if (loop)
    *step = (Step){loop, 2, {a, b}, -1};
  return loop;
}

static void take_joins(const Program *program, Step *steps, int index) {
  Step joined = {.last_use = -1};
  for (int i = 0; i < 2; i++) {
    int operand = steps[index].operands[i];
    bool is_join = program->code[operand].opcode == OP_JOIN;
    for (int j = 0; j < (is_join ? steps[operand].operand_count : 1); j++)
      joined.operands[joined.operand_count++] = is_join ? steps[operand].operands[j] : operand;
  }
  steps[index] = joined;
}

// A select by a one-channel mask takes it as it was before its cast and its spread.
static void take_mask(const Program *program, Step *step) {
  int mask = step->operands[0];
  if (program->code[mask].opcode == OP_SPREAD)
    mask = program->code[mask].operands[0];
  mask = before_cast(program, mask, TYPE_bit);
  if (program->code[mask].type == TYPE_bit && program->code[mask].channels == 1)
    *step = (Step){NULL, 3, {mask, step->operands[1], step->operands[2]}, -1};
}

void choose_steps(const Program *program, Step *steps) {
  int uses[program->length];
  memset(uses, 0, sizeof uses);
  for (int i = 0; i < program->length; i++)
    for (int j = 0; j < program->code[i].operand_count; j++)
      uses[program->code[i].operands[j]]++;

  for (int i = 0; i < program->length; i++) {
    const Instruction *at = &program->code[i];
    steps[i] = plain_step(program, at);
    if (at->opcode == OP_JOIN)
      take_joins(program, steps, i);
    else if (at->opcode == OP_FORMULA && at->index == FORMULA_select)
      take_mask(program, &steps[i]);
    else if (at->opcode == OP_CAST && uses[at->operands[0]] == 1)
      take_casts(program, &steps[i], &program->code[at->operands[0]], at->type, at->type);
    else if (!take_casts(program, &steps[i], at, TYPE_u8, TYPE_f32))
      take_casts(program, &steps[i], at, TYPE_u16, TYPE_f32);
  }

  steps[program->length - 1].last_use = program->length;
  for (int i = program->length - 1; i >= 0; i--)
    for (int j = 0; steps[i].last_use >= 0 && j < steps[i].operand_count; j++)
      steps[steps[i].operands[j]].last_use = MAX(steps[steps[i].operands[j]].last_use, i);
}
