// A quarter turn is a transpose with the source's or the result's rows in reverse. Both C and CUDA.
#pragma once
#include "pixel/plane.h"

typedef enum Turn { CLOCKWISE = -1, NO_TURN, ANTICLOCKWISE } Turn;

// The source's row that becomes the result's column x.
SHARED int source_row_of(Turn turn, int x, Shape source) {
  return turn == CLOCKWISE ? source.height - 1 - x : x;
}

// The result's row that the source's column x becomes.
SHARED int result_row_of(Turn turn, int x, Shape source) {
  return turn == ANTICLOCKWISE ? source.width - 1 - x : x;
}

// Turns `lanes` squares of 32 by 32 bits. Row y of each is in words[y * lanes + lane].
SHARED void transpose_bits(u32 *words, int lanes) {
  UNROLLED for (int stage = 0; stage < 5; stage++) {
    int half = 16 >> stage;
    u32 low_halves = ~0U / ((1U << half) + 1);
    UNROLLED for (int y = 0; y < 32; y++) for (int lane = 0; lane < lanes && !(y & half); lane++) {
      int upper = y * lanes + lane, lower = (y + half) * lanes + lane;
      u32 changes = (words[upper] >> half ^ words[lower]) & low_halves;
      words[upper] ^= changes << half, words[lower] ^= changes;
    }
  }
}
