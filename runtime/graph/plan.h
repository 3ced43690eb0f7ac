// The steps that compute a node, in order.
#pragma once
#include "graph/lower.h"

enum { MAX_FUSED_INPUTS = 4 };

typedef struct Step {
  int result;       // An entry.
  const Node *node; // The operation's; NULL for a map.
  const Operation *operation;
  // The fused inputs, then the epilogue if the operation takes one.
  Lowered programs[MAX_FUSED_INPUTS + 1];
  int program_count;
} Step;

typedef struct Plan {
  Graph graph;
  Step *steps;
  int step_count;
} Plan;

// Free the plan after a failure too.
bool plan_make(Plan *plan, Node *root);
void plan_free(Plan *plan);
