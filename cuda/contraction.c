#include "cuda/contraction.h"

#include "cuda/access.h"

// The operand of an f32 product that has this opcode, or NULL.
static const Instruction *factor(const Program *program, const Instruction *at, Opcode opcode) {
  bool is_product =
      at->opcode == OP_FORMULA && at->index == FORMULA_multiply && at->type == TYPE_f32;
  for (int i = 0; is_product && i < 2; i++)
    if (program->code[at->operands[i]].opcode == opcode)
      return &program->code[at->operands[i]];
  return NULL;
}

static int bits_before(const Program *program, const Instruction *cast) {
  return type_bits(program->code[cast->operands[0]].type);
}

bool is_weighted_sample(const Program *program, const Instruction *at) {
  const Instruction *cast = factor(program, at, OP_CAST);
  return cast && bits_before(program, cast) <= 16 && factor(program, at, OP_CONSTANT);
}

bool may_contract(const Program *program) {
  if (!is_stencil(program))
    return false;
  for (const Instruction *at = program->code; at <= program_result(program); at++)
    if (is_weighted_sample(program, at)) {
      u32 weight = (u32)program->constants[factor(program, at, OP_CONSTANT)->index];
      u32 last_digits = weight << (32 - bits_before(program, factor(program, at, OP_CAST)));
      if (last_digits || !(fabs(f32_from_bits(weight)) < 0x1p100))
        return false;
    }
  return true;
}
