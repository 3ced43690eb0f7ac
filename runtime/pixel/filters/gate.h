// A step of a network that finds medians among keys (pixel/window.h). Both C and CUDA.
#pragma once
#include "pixel/sample.h"

typedef enum GateKind {
  GATE_INPUT,  // The key in column a and row b.
  GATE_MIN,    // Of the gates a
  GATE_MAX,    // and b.
  GATE_UNLESS, // a, or 0 if b is NaN's key.
  GATE_RESULT, // a is the median of row b.
} GateKind;

// An int each, so that a list of them can be compiled into a kernel.
FOLDED int gate_new(GateKind kind, int a, int b) { return (int)kind << 28 | a << 14 | b; }
FOLDED GateKind gate_kind(int gate) { return (GateKind)(gate >> 28); }
FOLDED int gate_a(int gate) { return gate >> 14 & 0x3FFF; }
FOLDED int gate_b(int gate) { return gate & 0x3FFF; }
