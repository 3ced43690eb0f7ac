// How a CPU schedule reads its fused inputs and writes through its epilogue. Rows are laid out as
// in a Plane, and the pixels asked for must lie inside the image. Bits start at bit 0.
#pragma once
#include "cpu/interpreter.h"

typedef struct Reader {
  const Program *program;
  Interpreter *interpreter;
  void *buffer;
} Reader;

// For parts of rows of up to `width` pixels.
Reader reader_new(Band *band, int input, int width);
// Valid until the next call.
const void *read_row(const Reader *reader, int x, int y, int count);

// Where those pixels stand in memory, if the rows around them do too, a source's pitch apart.
static inline const void *rows_in_place(const Program *program, int x, int y, int count) {
  const void *first = program_in_place(program, x, y, count);
  return first && program->sources->y.border == BORDER_NONE ? first : NULL;
}

typedef struct Writer {
  const Task *task;
  Interpreter *interpreter; // NULL without an epilogue.
  void *buffer;
} Writer;

Writer writer_new(Band *band, int width);
// Fill the place that begin_row returns, then call end_row. x is a multiple of 8.
void *begin_row(const Writer *writer, int x, int y);
void end_row(const Writer *writer, int x, int y, int count);
