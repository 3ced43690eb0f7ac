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
