// Rewrites programs from bits to bits so that they only combine bits, and can run on whole words.
//
// A formula of bits becomes its truth table. A sum of bits becomes a circuit of adders, and what
// depends on that sum and on constants alone becomes a table, so a step of Life takes two
// instructions a cell. The tables are constants: a new threshold gives the same code.
#pragma once
#include "pixel/program.h"

// Leaves any other program as it is. Fails only for lack of memory.
bool make_wordwise(Program *program);
