// Choosing between two images by a mask. Masks are mostly stretches of on and of off, and there
// only one side is read.
#pragma once
#include "cpu/loops.h"

// `mask` has a byte a pixel, and `spare` room for the result.
void select_by_mask(const Instruction *select, u8 *out, const u8 *mask, const u8 *on, const u8 *off,
                    u8 *spare, int pixels);
