// Choosing between two images by a packed mask. Masks are mostly stretches of on and of off, and
// there only one side is read.
#pragma once
#include "cpu/band.h"

typedef struct Chooser Chooser;

// For pixels of `size` bytes. Lasts as long as the band.
const Chooser *chooser_new(Band *band, int size);

void choose_by_mask(const Chooser *self, u8 *out, const u8 *mask, const u8 *on, const u8 *off,
                    i64 pixels);
