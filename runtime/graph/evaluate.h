// Running a node's plan, or describing it.
#pragma once
#include "graph/node.h"

// Queues the work, and leaves the node stored. After a failure the graph still means the same.
bool node_evaluate(Node *node);

// A line for each step, for free().
char *node_explain(Node *node);
