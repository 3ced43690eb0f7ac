// From a per-pixel expression in the graph to a flat program.
#pragma once
#include "graph/fusion.h"

// A program whose sources do not point at memory yet.
typedef struct Lowered {
  Program program;
  int *entries; // For each source, the entry that it reads, or -1.
} Lowered;

// Entries in memory become loads, except that `computed` is worked out, and the operation `head`
// becomes OP_HEAD. Either may be NULL. Free the result after a failure too.
bool lower(Lowered *result, const Graph *graph, const Node *root, const Node *computed,
           const Node *head);
void lowered_free(Lowered *lowered);
