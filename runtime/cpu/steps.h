// What the interpreter runs for a program. Every step is a pass over a chunk, so there are as few
// as can be: arithmetic takes in its casts, one step picks all the channels that a value gives and
// one joins them, and bits stay packed until something needs them as bytes.
#pragma once
#include "cpu/loops.h"
#include "cpu/masked.h"

typedef struct Value {
  const void *samples; // Of the current chunk: in `buffer`, or in an image.
  void *buffer;
  int pixel_bits;
  int last_use;
  bool varies; // Else it is computed once.
} Value;

typedef enum Action {
  DO_POINT, // At a load that meets no border.
  DO_LOAD,
  DO_LOAD_PACKED,
  DO_HEAD,
  DO_FILL,
  DO_X,
  DO_Y,
  DO_INSIDE,
  DO_LOOP,
  DO_BLEND,
  DO_LOOP_PACKED, // On the bytes of packed bits.
  DO_TEST,        // A loop that gives bits, which are then packed.
  DO_PACK,
  DO_UNPACK,
  DO_CHOOSE,
  DO_OVERLAY, // A select by OP_INSIDE.
  DO_SPREAD,
  DO_SPLIT,
  DO_JOIN,
  DO_REORDER,
  DO_SPREAD_PACKED,
} Action;

typedef struct Step {
  Action action;
  int size, channels; // Of the instruction's samples, where a bit takes a byte.
  int operand_count;
  const Instruction *instruction;
  Loop loop;
  union {
    const Source *source;
    u64 constant;
    f32 weights[2];
    Loop packing; // Does all of a test at once, if it is not NULL.
    const Chooser *chooser;
    Reordering reordering;
    const u64 *spread_bytes;
  };
  Value *operands[NARROW_CHANNELS];
  Value *results[NARROW_CHANNELS]; // A split's are its planes, NULL where none is wanted.
} Step;

typedef struct Steps {
  Step *list;
  int count;
  Value *result; // Bits are packed.
} Steps;

// They last as long as the band.
Steps choose_steps(Band *band, const Program *program);
