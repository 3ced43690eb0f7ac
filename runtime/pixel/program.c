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
