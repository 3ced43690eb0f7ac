// How the CPU's schedules go through the pixels of one word.
#pragma once
#include "pixel/objects/words.h"
#include <string.h>

// Unrolled, the loop would not vectorise.
#define EACH_PIXEL(i) _Pragma("GCC unroll 4") for (int i = 0; (i) < WORD_PIXELS; (i)++)

// Copies a word's 32-bit pixels to a row that has room for `room` more.
SHARED void put_pixels(void *to, const void *pixels, int room) {
  if (room >= WORD_PIXELS)
    memcpy(to, pixels, sizeof(u32) * WORD_PIXELS);
  else
    memcpy(to, pixels, sizeof(u32) * room);
}
