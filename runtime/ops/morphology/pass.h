// The operations erode_rect, erode_line, erode_chords, erode_small and erode_bits, which also
// dilate. They differ only in the passes that their kernels take; lua/gpuimg/morphology/passes.lua
// chooses.
#pragma once
#include "graph/node.h"
#include "pixel/window.h"

typedef struct Box {
  int x, y, width, height;
} Box;

// The extreme over one box or over flat ones, which are placed for the first result.
typedef struct Pass {
  bool dilate;
  int step; // Pixels between the cells of a line.
  int count;
  Box boxes[MAX_BOXES];
} Pass;

// What a task of these operations runs, one after the other.
typedef struct Passes {
  int count, step, box_count;
  Stage stages[MAX_STAGES]; // `end` counts boxes, and not moves.
  Box boxes[];              // From the top left of their stage, the narrowest first.
} Passes;

// `earlier`, if there is one, has the result's shape and is folded in. A pass over bits joins the
// pending kernel that makes its input, if that has room.
Node *node_of_pass(const Operation *operation, Shape shape, const Pass *pass, Node *input,
                   Node *earlier);

const Passes *passes_of(const Task *task);
