// Keeps a shift of a shift from needing an image in between.
#pragma once
#include "graph/node.h"

// As node_view. Where `input` is a view with the same border, the result is one view of its input.
Node *node_merged_view(Node *input, int width, int height, View view);
