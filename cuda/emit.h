// Prints programs as CUDA C++.
#pragma once
#include "cuda/launch.h"

// What a kernel fixes at compile time about one source.
typedef struct Access {
  Border x, y;
  int aligned;
} Access;

static inline bool has_source(const Instruction *instruction) {
  Opcode opcode = instruction->opcode;
  return opcode == OP_LOAD || opcode == OP_X || opcode == OP_Y || opcode == OP_INSIDE;
}

Access access_of(const Launch *launch, const Program *program, const Instruction *instruction);

// Whether the program only combines bits, and so can run on whole words whatever its type.
bool is_bitwise(const Program *program);

// The launch's constants and programs, then an #include of its file. For free().
char *emit_source(const Launch *launch);
