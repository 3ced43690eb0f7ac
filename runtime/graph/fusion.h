// Decides which nodes of a pending graph get memory, and which are fused into their consumers.
//
// Each kernel is a per-pixel prologue, an optional operation and a per-pixel epilogue. The decision
// rests on the requested subgraph alone, so it does not depend on when the collector ran.
#pragma once
#include "graph/node.h"

typedef struct Entry {
  Node *node;
  bool in_memory; // Stored already, or the result of a step.
  int head;       // The operation that this node's step runs before its epilogue, or -1.

  // Of the per-pixel expression that ends here:
  int size;       // its nodes, counting a shared one at each use;
  bool mixes;     // whether it moves samples between channels;
  unsigned moved; // the axes along which it reads outside an image.

  int place;       // Where the node's consumers would evaluate it,
  int place_count; // and about how many such places there are.

  Block *block; // A step's result, until its last use.
  int last_use;
} Entry;

// Inputs come before their consumers, and node->entry is the node's index. Holds its nodes.
typedef struct Graph {
  Entry *entries;
  int count;
} Graph;

bool graph_fuse(Graph *graph, Node *root);
void graph_free(Graph *graph);

enum { AXIS_X = 1, AXIS_Y = 2 };
// The axes along which a view reaches outside its input.
unsigned view_overhang(const Node *view);
