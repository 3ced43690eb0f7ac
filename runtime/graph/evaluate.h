// Running a node's plan, or describing it.
#pragma once
#include "graph/node.h"

// Queues the work, and leaves the node stored. After a failure the graph still means the same.
bool node_evaluate(Node *node);
bool nodes_evaluate(Node *const *nodes, int count);
// The same for a node that is not stored. Given `outs`, its operation fills those instead.
bool node_compute(Node *node, const Plane *outs);

// A line for each step, for free().
char *node_explain(Node *node);
