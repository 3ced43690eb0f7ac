// Transposing a block that is in the cache.
#pragma once
#include "pixel/sample.h"

// Item x of row y of `from`, which is `width` by `height`, becomes item y of row x of `to`. Items
// have `size` bytes, and pitches count bytes.
void turn_block(int size, u8 *to, i64 to_pitch, const u8 *from, i64 from_pitch, int width,
                int height);

// The bytes of the pixels that are worth a loop of their own.
#define COMMON_PIXEL_SIZES(X) X(1) X(2) X(3) X(4) X(6) X(8) X(12) X(16)
