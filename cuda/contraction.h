// A fused multiply-add gives the CPU's bits only where the product needs no rounding. In a stencil
// on small integers, with weights such as 6 or 3/16, none does, and fusing halves the arithmetic.
#pragma once
#include "pixel/program.h"

// Whether the instruction multiplies a small integer, as f32, by a constant.
bool is_weighted_sample(const Program *program, const Instruction *at);

// Whether the program is a stencil in which all of those are exact.
bool may_contract(const Program *program);
