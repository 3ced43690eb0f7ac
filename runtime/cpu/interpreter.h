// Runs a program over part of a row, in chunks small enough for the first-level cache.
#pragma once
#include "cpu/band.h"

typedef struct Interpreter Interpreter;

// For rows of up to `width` pixels. Lasts as long as the band.
Interpreter *interpreter_new(Band *band, const Program *program, int width);

// Writes `count` pixels from (x, y) to `out`. `head` holds the same pixels of an epilogue's
// operation. In both, bits are packed and start at bit 0.
void interpret(Interpreter *self, int x, int y, int count, const void *head, void *out);

// Where those pixels already stand in memory, if the program only loads them; else NULL.
const void *program_in_place(const Program *program, int x, int y, int count);
