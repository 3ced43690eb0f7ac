// Erosion and dilation as the back ends see them. Both C and CUDA.
//
// Samples become keys, unsigned integers whose minimum is the answer for every type and both ops.
// The greatest key stands for NaN and for what lies outside, so both are ignored.
//
// A window is a list of moves over a table of keys. Growing replaces each key by the least of
// itself and up to three keys to its right or below it; a tap folds the table, shifted, into the
// result. A rectangle only grows. Any other element is a set of horizontal chords, which tap the
// table once it has grown to about their length (Urbach and Wilkinson, 2008).
#pragma once
#include "pixel/sample.h"

// What to XOR with a sample's bits.
SHARED u64 key_flip(Type type, bool dilate) {
  u64 top = 1ULL << (type_bits(type) - 1);
  return (dilate ? top | (top - 1) : 0) ^ (type_is_signed(type) ? top : 0);
}

// For floats, with K the unsigned type of their size. A negative float's other bits run backwards.
#define MIRROR_NEGATIVE(K, bits) ((bits) ^ (K)(0 - ((bits) >> (8 * sizeof(K) - 1))) >> 1)
#define FLOAT_KEY(K, value, flip)                                                                  \
  ((value) == (value) ? MIRROR_NEGATIVE(K, BITS_OF(value)) ^ (K)(flip) : (K)-1)
#define FLOAT_BITS(K, key, flip) MIRROR_NEGATIVE(K, (key) ^ (K)(flip))

// lua/gpuimg/morphology/passes.lua keeps within these.
enum { MAX_STAGES = 8, MAX_BOXES = 96, MAX_MOVES = 2 * MAX_BOXES + 12 * MAX_STAGES };

typedef enum MoveKind { GROW_X, GROW_Y, TAP } MoveKind;

// Offsets are in steps. To grow there are `count` of them, rising; a tap has x and y.
typedef struct Move {
  u8 kind, count;
  u16 offsets[3];
} Move;

// The window of pixel (x, y) starts at (x + left, y + top).
typedef struct Stage {
  int left, top;
  short reach_x, reach_y; // Steps from the first cell to the last.
  short end;              // Of its moves.
  bool dilate, taps;
} Stage;

// Each stage works on the result of the one before. Only bits have more than one.
typedef struct Window {
  int left, top, reach_x, reach_y; // Summed over the stages.
  int step_x, step_y;              // Pixels between cells.
  int stage_count;
  Stage stages[MAX_STAGES];
  Move moves[MAX_MOVES];
} Window;
