// Per-pixel work as it reaches a back end: a flat, typed list of instructions, each of which
// computes one value with `channels` samples at every pixel. The last one is the result.
#pragma once
#include "pixel/formulas.h"
#include "pixel/source.h"

#define FORMULA_CONSTANT(name, ...) FORMULA_##name,
typedef enum Formula { FORMULAS(FORMULA_CONSTANT) FORMULA_COUNT } Formula;

typedef struct FormulaInfo {
  const char *name;
  int operands;
  unsigned types; // Bit t is set if the operands may have Type t.
} FormulaInfo;

extern const FormulaInfo formulas[FORMULA_COUNT];
Type formula_result(Formula formula, Type operands);

typedef enum Opcode {
  OP_LOAD,     // sources[index]
  OP_HEAD,     // In an epilogue: what the operation computed.
  OP_CONSTANT, // constants[index], in every channel
  OP_X,        // As f32, the column that sources[index] would read
  OP_Y,        // and the row.
  OP_INSIDE,   // As a bit, whether sources[index] would read a pixel and not its fill.
  OP_FORMULA,  // formulas[index] of the operands
  OP_CAST,
  OP_SPREAD, // One channel, repeated.
  OP_PICK,   // Channel `index`.
  OP_JOIN,   // The channels of one operand, then those of the other.
} Opcode;

// Has no padding, so that its bytes can key the kernel cache.
typedef struct Instruction {
  u16 opcode, type, channels, index;
  u16 operand_count, operands[3];
} Instruction;

// NULL for one that only serves others, such as a constant.
const char *instruction_name(const Instruction *instruction);

typedef struct Program {
  Instruction *code;
  Source *sources;
  u64 *constants;
  int length, source_count, constant_count;
  int width; // Of its result.
} Program;

static inline const Instruction *program_result(const Program *program) {
  return &program->code[program->length - 1];
}

static inline bool program_has(const Program *program, Opcode opcode) {
  for (int i = 0; i < program->length; i++)
    if (program->code[i].opcode == opcode)
      return true;
  return false;
}

static inline bool is_bitwise_formula(const Instruction *at) {
  return at->opcode == OP_FORMULA &&
         (at->index == FORMULA_band || at->index == FORMULA_bor || at->index == FORMULA_bxor);
}

static inline bool moves_channels(const Instruction *at) {
  return at->opcode == OP_SPREAD || at->opcode == OP_PICK || at->opcode == OP_JOIN;
}

// Whether the program only combines bits, and so can run on whole words whatever its type.
bool is_bitwise(const Program *program);

// Whether the program only combines `bit` samples and moves them between a few channels, and so can
// run on the words of 32 whole pixels. With more channels, or to reorder them, moving single bits
// is quicker.
enum { CIRCUIT_CHANNELS = 4 };
bool is_bit_circuit(const Program *program);

// Among what it loads and its result.
int widest_sample_bits(const Program *program);
