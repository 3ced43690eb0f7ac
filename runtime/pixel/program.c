#include "pixel/program.h"

#define TYPE_FLAG(T, ...) | 1U << TYPE_##T
#define DESCRIBE(name, operands, TYPES, ...) {#name, operands, 0 TYPES(TYPE_FLAG, )},
const FormulaInfo formulas[FORMULA_COUNT] = {FORMULAS(DESCRIBE)};

Type formula_result(Formula formula, Type operands) {
  const Type TYPE_T = operands, TYPE_U = type_unsigned(operands);
#define RESULT(name, count, TYPES, R, ...) TYPE_##R,
  const Type results[] = {FORMULAS(RESULT)};
  return results[formula];
}

const char *instruction_name(const Instruction *instruction) {
  static const char *const names[] = {
      [OP_LOAD] = "load", [OP_X] = "x",          [OP_Y] = "y",
      [OP_CAST] = "cast", [OP_PICK] = "extract", [OP_JOIN] = "merge"};
  return instruction->opcode == OP_FORMULA ? formulas[instruction->index].name
                                           : names[instruction->opcode];
}

static bool suits_words(const Instruction *at) {
  return is_bitwise_formula(at) || at->opcode == OP_LOAD || at->opcode == OP_HEAD ||
         at->opcode == OP_CONSTANT || at->opcode == OP_INSIDE;
}

bool is_bit_circuit(const Program *program) {
  for (const Instruction *at = program->code; at <= program_result(program); at++)
    if (!(suits_words(at) || moves_channels(at)) || at->type != TYPE_bit ||
        at->channels > CIRCUIT_CHANNELS)
      return false;
  return !program_has(program, OP_PICK) || !program_has(program, OP_JOIN);
}

bool is_bitwise(const Program *program) {
  const Instruction *result = program_result(program);
  for (int i = 0; i < program->length; i++) {
    const Instruction *at = &program->code[i];
    if (!suits_words(at) || at->type != result->type || at->channels != result->channels)
      return false;
  }
  return true;
}

int widest_sample_bits(const Program *program) {
  int widest = type_bits(program_result(program)->type);
  for (int i = 0; i < program->length; i++)
    if (program->code[i].opcode == OP_LOAD)
      widest = MAX(widest, type_bits(program->code[i].type));
  return widest;
}
