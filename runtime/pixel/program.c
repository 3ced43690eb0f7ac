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
